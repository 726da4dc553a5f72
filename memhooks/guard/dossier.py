"""What the guard knows of one file at one commit. It is cached, so that an edit's hook starts no process."""

from __future__ import annotations

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    from memhooks.core.repo import Repo
    from memhooks.guard.shapes import Language

    # Its kind; the commit that a warning rests on; the commit whose diff this is; its number of runs; and its shape's
    # gained, lost and names. Those stay marshalled, since most edits are ruled out by their size.
    Precedent: TypeAlias = tuple[str, str, str, int, bytes]

REVERTED, UNDONE, REJECTED = "reverted", "undone", "rejected"
_FORMAT = 4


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
    ) -> None:
        self.path = path
        self.commit = commit
        self.version = version  # changes with the file's history, so that the rest outlives commits to other files
        self.text = text
        self.names = names
        self.precedents = precedents
        self.earlier = earlier  # the paths that it had before it was renamed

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
    """Have a first one made in the background."""
    if not state.stamp(_place(repo, path)):
        from memhooks.core import jobs

        jobs.start(repo, "dossier", path)


def _place(repo: Repo, path: str) -> str:
    return repo.state("dossiers", state.digest(f"{_FORMAT} {repo.root} {path}"))


def _depth(repo: Repo) -> object:
    """Changes when a shallow clone is deepened."""
    return state.stamp(f"{repo.common_dir}/shallow")
