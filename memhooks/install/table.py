"""The installers by runtime name."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from memhooks.core import programs
from memhooks.core.repo import Repo
from memhooks.install import changes, claude, codex, copilot, cursor, gemini, hermes, opencode
from memhooks.install.wiring import Installer, Wiring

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


def wired(repo: Repo, names: Iterable[str] = INSTALLERS) -> Iterator[tuple[str, Wiring]]:
    """Each place where `install` has been, in this project and in the user's settings."""
    for name in names:
        for wiring in (INSTALLERS[name].wiring(Path(repo.root)), INSTALLERS[name].wiring(None)):
            if wiring.is_present(repo):
                yield name, wiring


def rewire(repo: Repo, names: Iterable[str] = INSTALLERS) -> bool:
    """Bring those places in line with the user's switches, and say so. Returns whether there are any."""
    places = [*wired(repo, names)]
    for name, wiring in places:
        if planned := changes.to_install(wiring.hooks, repo):
            changes.carry_out(planned, dry_run=False)
            print(f"This holds from {INSTALLERS[name].TITLE}'s next conversation. {wiring.gate}".strip())
    return bool(places)
