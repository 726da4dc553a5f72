"""Finding working-tree lines in the file at HEAD. Plain blame gives no commit for the very lines just edited."""

from __future__ import annotations

from _operator import ne  # built in, as `operator` is not
from itertools import compress, count

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks.core.event import Span

MAX_FILE_BYTES = 2 * 1024 * 1024
_MAX_DEPTH = 6


def spans_at_head(head: Sequence[bytes], working: Sequence[bytes], spans: Sequence[Span]) -> list[Span]:
    """Each span as the lines that it was. A changed line stands for those it replaced, a new one for its neighbours."""
    first_change, kept, after_changes = changed_stretch(head, working)
    pairs = [(first_change - 1, first_change - 1), *kept, after_changes]
    found = []
    for start, end in spans:
        if start > len(working) + 1 or not head:
            continue
        first, last = _old_range(pairs, start - 1)[0], _old_range(pairs, min(end - 1, len(working)))[1]
        found.append((min(max(first, 0), len(head) - 1) + 1, min(max(last, first, 0), len(head) - 1) + 1))
    return found


def kept_lines(old: Sequence[bytes], new: Sequence[bytes]) -> list[tuple[int, int]]:
    start, kept, (new_end, old_end) = changed_stretch(old, new)
    ending = zip(range(new_end, len(new)), range(old_end, len(old)), strict=True)
    return [*enumerate(range(start)), *kept, *ending]


def changed_stretch(old: Sequence[bytes], new: Sequence[bytes]) -> tuple[int, list[tuple[int, int]], tuple[int, int]]:
    """Where the first change starts, the lines kept from there on, and where the last change ends, as (new, old)."""
    shortest = min(len(old), len(new))
    start = _first_difference(old, new, shortest)
    ending = min(_first_difference(reversed(old), reversed(new), shortest), shortest - start)
    old_end, new_end = len(old) - ending, len(new) - ending
    return start, _kept_lines(old, new, start, old_end, start, new_end, 0), (new_end, old_end)


def _first_difference(old: Iterable[bytes], new: Iterable[bytes], otherwise: int) -> int:
    return next(compress(count(), map(ne, old, new)), otherwise)


def _old_range(pairs: list[tuple[int, int]], line: int) -> tuple[int, int]:
    """`pairs` are the kept lines from just before the first change to just after the last."""
    if line <= pairs[0][0]:
        return line, line
    if line >= pairs[-1][0]:
        return (line - pairs[-1][0] + pairs[-1][1],) * 2
    position = next(at for at, (new, _) in enumerate(pairs) if new >= line)
    before, after = pairs[position - 1], pairs[position]
    if after[0] == line:
        return after[1], after[1]
    if after[1] - before[1] == 1:
        return before[1], after[1]
    if after[0] - before[0] == after[1] - before[1]:
        return (before[1] + line - before[0],) * 2
    return before[1] + 1, after[1] - 1


def _kept_lines(
    old: Sequence[bytes], new: Sequence[bytes], old_from: int, old_to: int, new_from: int, new_to: int, depth: int
) -> list[tuple[int, int]]:
    """(new, old) positions of unchanged lines, in order: a patience diff, since difflib is too slow for a hook."""
    front, back = [], []
    while old_from < old_to and new_from < new_to and old[old_from] == new[new_from]:
        front.append((new_from, old_from))
        old_from, new_from = old_from + 1, new_from + 1
    while old_from < old_to and new_from < new_to and old[old_to - 1] == new[new_to - 1]:
        old_to, new_to = old_to - 1, new_to - 1
        back.append((new_to, old_to))
    if old_from < old_to and new_from < new_to and depth < _MAX_DEPTH:
        in_old, in_new = _unique(old, old_from, old_to), _unique(new, new_from, new_to)
        landmarks = _longest_in_order([(at, in_old[line]) for line, at in in_new.items() if line in in_old])
        for new_at, old_at in landmarks:
            if new_at > new_from and old_at > old_from:
                front += _kept_lines(old, new, old_from, old_at, new_from, new_at, depth + 1)
            front.append((new_at, old_at))
            old_from, new_from = old_at + 1, new_at + 1
        if landmarks:
            front += _kept_lines(old, new, old_from, old_to, new_from, new_to, depth + 1)
    return front + back[::-1]


def _unique(lines: Sequence[bytes], start: int, stop: int) -> dict[bytes, int]:
    positions: dict[bytes, int] = {}
    for at in range(start, stop):
        positions[lines[at]] = -1 if lines[at] in positions else at
    return {line: at for line, at in positions.items() if at >= 0}


def _longest_in_order(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest run of the pairs, which rise in their first member, that rises in the second too."""
    if (olds := [old_at for _, old_at in pairs]) == sorted(olds):  # no line has moved, as is usual
        return pairs
    from bisect import bisect_left

    ends: list[int] = []
    ranks = []
    for _, old_at in pairs:
        ranks.append(bisect_left(ends, old_at))
        ends[ranks[-1] : ranks[-1] + 1] = [old_at]
    run: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(ends) - 1 - len(run):
            run.append(pair)
    return run[::-1]
