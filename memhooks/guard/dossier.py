"""What the guard knows of one file at one commit. It is cached, so that an edit's hook starts no process."""

from __future__ import annotations

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from memhooks.core.repo import Repo
    from memhooks.guard.shapes import Language

    # Its kind; the commit that a warning rests on; the commit whose diff this is; its number of runs; and its shape's
    # gained, lost and names. Those stay marshalled, since most edits are ruled out by their size.
    Precedent: TypeAlias = tuple[str, str, str, int, bytes]

REVERTED, UNDONE, REJECTED = "reverted", "undone", "rejected"
_FORMAT = 5


class Dossier:
    """The file's text, and its precedents: the changes to it that would be a mistake to make."""

    def __init__(
        self,
        path: str,
        commit: str,
        version: str,
        text: bytes,
        names: bytes,
        precedents: list[Precedent],
        earlier: list[str],
        moved: dict[str, list[str]] | None = None,
        is_whole: bool = False,
    ) -> None:
        self.path = path
        self.commit = commit
        self.version = version  # changes with the file's history, so that the rest outlives commits to other files
        self.text = text
        self.names = names
        self.precedents = precedents
        self.earlier = earlier  # the paths that it had before it was renamed
        self.moved = moved or {}  # for each commit whose code was moved here, the paths that it had then
        self.is_whole = is_whole  # whether moves have been looked for

    def language(self) -> Language:
        from memhooks.guard.shapes import Language

        return Language(self.path, self.names)

    def save(self, repo: Repo) -> None:
        state.save(_place(repo, self.path), (_depth(repo), vars(self)))


def stored(repo: Repo, path: str) -> Dossier | None:
    """The last one made for this path, at whatever commit."""
    entry: Any = state.load(_place(repo, path))
    return Dossier(**entry[1]) if entry and entry[0] == _depth(repo) else None


def prepare(repo: Repo, path: str) -> None:
    """Have a whole one made in the background."""
    known = stored(repo, path)
    if not (known and known.is_whole and (known.commit == repo.head() or _is_on_disk(repo, known))):
        from memhooks.core import jobs

        jobs.start(repo, "dossier", path)


def _is_on_disk(repo: Repo, known: Dossier) -> bool:
    """Then no commit since has moved code into the file."""
    try:
        return read_bytes(repo.absolute(known.path), len(known.text) + 1) == known.text
    except (OSError, MemHooksError):
        return False


def _place(repo: Repo, path: str) -> str:
    return repo.state("dossiers", state.digest(f"{_FORMAT} {repo.root} {path}"))


def _depth(repo: Repo) -> object:
    """Changes when a shallow clone is deepened."""
    return state.stamp(f"{repo.common_dir}/shallow")
