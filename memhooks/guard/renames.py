"""Renames that are not committed. git sees one only once both names are staged, and in a small file hardly then."""

from __future__ import annotations

import os

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Mapping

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
    """Those of one work tree since `head`. They are cached, so that git is seldom asked twice about a new file."""

    def __init__(self, repo: Repo, head: str, unwritten: Collection[str]) -> None:
        self._repo, self._unwritten, self._place = repo, unwritten, repo.worktree_state("new-files")
        self._stamps = (head, state.stamp(f"{repo.git_dir}/index"))
        stamps, olds, sizes = state.load(self._place) or (("", None), {}, {})
        self._sizes: dict[str, int] = sizes  # of those that were unlike all that was gone, and may have been stubs
        self._olds: dict[str, str] = olds if stamps[0] == head else {}  # empty for a file that is simply new
        if stamps != self._stamps:
            self._olds = self.standing()

    def standing(self) -> dict[str, str]:
        """The old paths, by the new."""
        return {path: old for path, old in self._olds.items() if old and self._stands(path, old)}

    def has_seen(self, path: str) -> bool:
        """A stub too small to be paired must more than double to become the whole file."""
        if self._olds.get(path) == "" and path in self._sizes:
            return self._stat(path)[0] <= 2 * self._sizes[path]
        return path in self._olds

    def reconsider(self) -> None:
        """A file has gone, so one that seemed new may be it."""
        if (standing := self.standing()) != self._olds:
            self._save(standing)

    def look_for(self, past: Past, texts: Mapping[str, bytes]) -> None:
        """Among the files that the commit has and the work tree lacks."""
        gone = _changed(past, "D")
        gone.sort(key=lambda old: not any(_is_namesake(path, old) for path in texts))
        found = paired(past.texts_of(gone[:_MOST_CANDIDATES]), texts)
        is_any_left = not {*self._olds.values(), *found.values()}.issuperset(gone)
        self._sizes = self._sizes | {path: len(text) for path, text in texts.items()} if is_any_left else {}
        self._save(self._olds | dict.fromkeys(texts, "") | found)

    def follow(self, past: Past, gone: Mapping[str, bytes], read: Callable[[str], bytes | None]) -> None:
        """Among the files that the work tree has and the commit lacks, those last written first."""
        untracked = os.fsdecode(past.git("ls-files", "-z", "--others", "--exclude-standard")).split("\0")[:-1]
        new = [path for path in (*untracked, *_changed(past, "A")) if not self._olds.get(path)]
        new.sort(key=lambda path: -self._stat(path)[1])
        if found := paired(gone, {path: text for path in new[:_MOST_CANDIDATES] if (text := read(path))}):
            self._save(self._olds | found)

    def _stat(self, path: str) -> tuple[int, float]:
        """Its size, and when it was written."""
        try:
            status = os.lstat(self._repo.absolute(path))
        except OSError:
            return 0, 0
        return status.st_size, status.st_mtime

    def _stands(self, path: str, old: str) -> bool:
        # Some disks still answer to a name that has only changed its case.
        return (old.lower() == path.lower() or not self._exists(old)) and self._exists(path)

    def _exists(self, path: str) -> bool:
        return path in self._unwritten or os.path.lexists(self._repo.absolute(path))

    def _save(self, olds: dict[str, str]) -> None:
        self._olds = olds
        state.save(self._place, (self._stamps, olds, self._sizes))


class _Lines:
    def __init__(self, text: bytes) -> None:
        self._lines = set(map(bytes.strip, text.splitlines()))
        self._size = sum(map(len, self._lines))

    def likeness(self, other: _Lines) -> float:
        return 2 * sum(map(len, self._lines & other._lines)) / (self._size + other._size or 1)


def _changed(past: Past, status: str) -> list[str]:
    options = ("--name-only", "-z", f"--diff-filter={status}", "--relative", "--ignore-submodules")
    return os.fsdecode(past.git("diff-index", *options, past.commit, "--")).split("\0")[:-1]


def _is_namesake(path: str, other: str) -> bool:
    return path.rpartition("/")[2] == other.rpartition("/")[2]
