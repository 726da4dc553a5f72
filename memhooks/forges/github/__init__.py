"""GitHub and GitHub Enterprise."""

from memhooks.forges.github.api import Project
from memhooks.forges.github.backup import Backup

from_api = Project
from_backup = Backup
