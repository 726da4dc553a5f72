"""Renames that are not committed. git sees one only once both names are staged, and in a small file hardly then."""

from __future__ import annotations

import os

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from memhooks.core.repo import Repo
    from memhooks.guard.past import Past

_LEAST_LIKENESS = 0.5
_MOST_CANDIDATES = 50


def paired(gone: Mapping[str, bytes], new: Mapping[str, bytes]) -> dict[str, str]:
    """The old path of each new file that shares half of its text with one that is gone."""
    olds, news = ({path: _Lines(text) for path, text in texts.items()} for texts in (gone, new))
    pairs = [
        (likeness, _is_namesake(path, old), path, old)
        for path, lines in news.items()
        for old, old_lines in olds.items()
        if (likeness := lines.likeness(old_lines)) >= _LEAST_LIKENESS
    ]
    found: dict[str, str] = {}
    for *_, path, old in sorted(pairs, reverse=True):
        if path not in found and old in olds:
            found[path] = old
            del olds[old]
    return found


class Renames:
    """Those of one work tree since `head`. They are cached, so that git is asked once about a new file."""

    def __init__(self, repo: Repo, head: str) -> None:
        self._repo, self._place = repo, repo.worktree_state("renames")
        self._stamps = (head, state.stamp(f"{repo.git_dir}/index"))
        stamps, olds = state.load(self._place) or (("", None), {})
        self._olds: dict[str, str] = olds if stamps[0] == head else {}  # empty for a file that is simply new
        if stamps != self._stamps:
            self._olds = self.standing()

    def standing(self) -> dict[str, str]:
        """The old paths, by the new."""
        return {path: old for path, old in self._olds.items() if old and self._stands(path, old)}

    def has_seen(self, path: str) -> bool:
        return path in self._olds

    def reconsider(self) -> None:
        """A file has gone, so one that seemed new may be it."""
        if (standing := self.standing()) != self._olds:
            self._save(standing)

    def look_for(self, past: Past, texts: Mapping[str, bytes]) -> None:
        """Among the files that the commit has and the work tree lacks."""
        options = ("--name-only", "-z", "--diff-filter=D", "--relative", "--ignore-submodules")
        gone = os.fsdecode(past.git("diff-index", *options, past.commit, "--")).split("\0")[:-1]
        gone.sort(key=lambda old: not any(_is_namesake(path, old) for path in texts))
        found = paired(past.texts_of(gone[:_MOST_CANDIDATES]), texts)
        self._save(self._olds | dict.fromkeys(texts, "") | found)

    def _stands(self, path: str, old: str) -> bool:
        # Some disks still answer to a name that has only changed its case.
        is_gone = old.lower() == path.lower() or not os.path.lexists(self._repo.absolute(old))
        return is_gone and os.path.lexists(self._repo.absolute(path))

    def _save(self, olds: dict[str, str]) -> None:
        self._olds = olds
        state.save(self._place, (self._stamps, olds))


class _Lines:
    def __init__(self, text: bytes) -> None:
        self._lines = set(map(bytes.strip, text.splitlines()))
        self._size = sum(map(len, self._lines))

    def likeness(self, other: _Lines) -> float:
        return 2 * sum(map(len, self._lines & other._lines)) / (self._size + other._size or 1)


def _is_namesake(path: str, other: str) -> bool:
    return path.rpartition("/")[2] == other.rpartition("/")[2]
