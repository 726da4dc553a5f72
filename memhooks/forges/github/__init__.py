"""GitHub and GitHub Enterprise."""

from memhooks.forges.github.backup import Backup as from_backup

__all__ = ["from_backup"]
