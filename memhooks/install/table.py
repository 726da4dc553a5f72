"""The installers by runtime name."""

from pathlib import Path

from memhooks.core import programs
from memhooks.core.repo import Repo
from memhooks.install import claude, codex, copilot, cursor, gemini, hermes, opencode
from memhooks.install.wiring import Installer

INSTALLERS: dict[str, Installer] = {
    "claude": claude,
    "hermes": hermes,
    "codex": codex,
    "gemini": gemini,
    "opencode": opencode,
    "copilot": copilot,
    "cursor": cursor,
}


def found_runtimes(repo: Repo) -> list[str]:
    """The runtimes that are on PATH, or that have settings for this user or in this project."""
    return [
        name
        for name, installer in INSTALLERS.items()
        if programs.find(name) or installer.user_folder().is_dir() or Path(repo.root, f".{name}").is_dir()
    ]
