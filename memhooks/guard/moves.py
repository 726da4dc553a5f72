"""Code that commits moved into a file from others, known as `why` knows it. It takes too long for a hook."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from memhooks.guard.ancestry import Removals, Side
from memhooks.guard.diffs import FileDiff
from memhooks.guard.hunks import Hunk
from memhooks.local import database

if TYPE_CHECKING:
    from memhooks.guard.past import Past
    from memhooks.local.commits.history import History

_MOST_SEARCHED = 20
_MOST_FILES_IN_MOVE = 50
_MOST_SOURCES = 4
_FEWEST_LINES = 3


class Source:
    """A file's `paths` and `commits` up to a move, and the lines that left it then and are still here."""

    def __init__(self, paths: list[str], commits: list[int], lines: set[bytes]) -> None:
        self.paths = paths
        self.commits = commits
        self.lines = lines

    def moved(self, hunks: list[Hunk]) -> list[Hunk]:
        """Those that apply to the moved code; none if most of their change is to code that stayed."""
        kept = [hunk for hunk in hunks if self._holds(hunk.marked(b"-")) or self._holds(hunk.marked(b" -"))]
        return kept if _size(kept) * 2 >= _size(hunks) else []

    def _holds(self, lines: list[bytes]) -> bool:
        bare = _bare(lines)
        return sum(map(len, bare & self.lines)) * 2 > sum(map(len, bare))


def sources_of(past: Past, history: History, paths: list[str], commits: list[int], text: bytes) -> list[Source]:
    """The files that gave this one most of its moved code, and those that they had it from."""
    found: list[Source] = []
    waiting = [Source(paths, commits, _bare(text.splitlines()))]
    while waiting and len(found) < _MOST_SOURCES:
        moves = sorted(_moves_into(past, history, waiting.pop(0)), key=lambda move: -len(move[2]))
        for commit, path, lines in moves[: _MOST_SOURCES - len(found)]:
            if before := history.touching_before(path, commit):
                earlier, before = past.lineage(history, path, before)
                found.append(Source([path, *earlier], before, lines))
                waiting.append(found[-1])
    return found


def _moves_into(past: Past, history: History, target: Source) -> Iterator[tuple[int, str, set[bytes]]]:
    """A commit, a path, and the lines that it took from there."""
    query = f"""SELECT sha, id FROM commits WHERE id IN {database.id_list(target.commits)}
        AND files BETWEEN 2 AND {_MOST_FILES_IN_MOVE} ORDER BY id DESC"""
    rows = history.db.execute(query).fetchall()
    ids = dict(rows[:_MOST_SEARCHED] + rows[-1:])  # a file is often made by a move
    # A commit's whole diff is dear, so it is read only if the file grew by lines that it still has.
    additions = {
        sha: hunks
        for sha, files in past.diffs(ids, target.paths, "--unified=0").items()
        if (hunks := [hunk for file in files for hunk in file.hunks if _brings(hunk, target.lines)])
    }
    for sha, files in past.diffs(additions, [], "--unified=0", "--diff-filter=DM").items():
        others = [file for file in files if file.old not in target.paths]
        for path, lines in _taken_from(others, additions[sha], target.lines).items():
            yield ids[sha], path, lines


def _brings(hunk: Hunk, wanted: set[bytes]) -> bool:
    return len(wanted & _bare(hunk.marked(b"+")) - _bare(hunk.marked(b"-"))) >= _FEWEST_LINES


def _taken_from(files: list[FileDiff], hunks: list[Hunk], wanted: set[bytes]) -> dict[str, set[bytes]]:
    removals, taken = Removals(files), defaultdict[str, set[bytes]](set)
    for hunk in hunks:
        old, new = Side("", hunk, b"-"), Side("", hunk, b"+")
        sides = (side for at in range(len(new.bare)) for side in removals.source_of(new, at, old, is_revert=False))
        added = wanted.intersection(new.bare)
        for side in dict.fromkeys(sides):
            taken[side.path] |= added.intersection(side.bare)
    return {path: lines for path, lines in taken.items() if len(lines) >= _FEWEST_LINES}


def _bare(lines: Iterable[bytes]) -> set[bytes]:
    return {b"".join(line.split()) for line in lines} - {b""}


def _size(hunks: list[Hunk]) -> int:
    return sum(len(line.strip()) for hunk in hunks for line in hunk.marked(b"+-"))
