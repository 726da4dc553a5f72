"""Which old lines a new line comes from, in one diff. It may have been moved, wrapped another way, or edited."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from memhooks.guard.diffs import FileDiff
from memhooks.guard.hunks import Hunk
from memhooks.local.commits.line_map import kept_lines

# Formatters add and drop commas and semicolons, so those are no tokens.
_TOKEN = re.compile(rb"[\w\x80-\xff]+|[^\s,;]")
_NEIGHBOURS = 6
_SHORTEST_LANDMARK = 8
_LEAST_MOVED_BYTES = 40
_MOST_TWINS = 20
_MOST_TOKENS = 3000
_LEAST_LIKENESS = 0.5


@dataclass
class Ancestor:
    """With no `lines`, the line is new."""

    path: str = ""
    lines: dict[int, bytes] = field(default_factory=dict)
    is_same: bool = False  # but for its layout
    is_moved: bool = False


class Side:
    """The lines that one hunk removes, or adds."""

    def __init__(self, path: str, hunk: Hunk, mark: bytes) -> None:
        self.path = path
        self.start = hunk.old_start if mark == b"-" else hunk.new_start
        self.lines = hunk.marked(mark)
        self.bare = [b"".join(line.split()) for line in self.lines]


class Removals:
    """All that a diff takes out, where a moved line is looked for."""

    def __init__(self, files: Sequence[FileDiff]) -> None:
        self._sides: dict[bytes, list[Side]] = defaultdict(list)
        for side in (Side(file.old, hunk, b"-") for file in files for hunk in file.hunks):
            for line in dict.fromkeys(side.bare):
                self._sides[line].append(side)

    def source_of(self, new: Side, at: int, own: Side, *, is_revert: bool) -> list[Side]:
        """Those that hold more of this line and its neighbours than its `own` hunk does, the likeliest first."""
        weights: Counter[Side] = Counter()
        least = 0 if is_revert else _LEAST_MOVED_BYTES  # a revert is known to bring lines back
        near = dict.fromkeys(new.bare[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS + 1])
        for line in near:
            if len(line) >= _SHORTEST_LANDMARK and len(sides := self._sides.get(line, ())) <= _MOST_TWINS:
                weights.update(dict.fromkeys(sides, len(line)))
        at_home = sum(len(line) for line in near if len(line) >= _SHORTEST_LANDMARK and line in own.bare)
        return [side for side, weight in weights.most_common(3) if weight > at_home and weight >= least]


def ancestors(old: Side, new: Side, wanted: Sequence[int]) -> dict[int, Ancestor]:
    """By their places in `new`, for those of the `wanted` that come from `old`."""
    pairs = [(-1, -1), *kept_lines(old.bare, new.bare), (len(new.bare), len(old.bare))]
    found, gaps = {}, defaultdict(list)
    for at in wanted:
        position = bisect_left(pairs, (at, -1))
        if pairs[position][0] == at:
            found[at] = _ancestor(old, [pairs[position][1]], is_same=True)
        else:
            gaps[position].append(at)
    for position, places in gaps.items():
        (new_from, old_from), (new_to, old_to) = pairs[position - 1], pairs[position]
        olds, news = range(old_from + 1, old_to), range(new_from + 1, new_to)
        found |= dict(_in_gap(old, olds, new, news, places))
    return found


def _in_gap(old: Side, olds: range, new: Side, news: range, wanted: list[int]) -> Iterator[tuple[int, Ancestor]]:
    """No line here is whole on both sides, so they are compared word by word."""
    (old_tokens, old_places), (new_tokens, new_places) = _tokens(old, olds), _tokens(new, news)
    if old_tokens == new_tokens:
        blocks = [(0, 0, len(new_tokens))]
    else:
        matcher = SequenceMatcher(None, old_tokens[:_MOST_TOKENS], new_tokens[:_MOST_TOKENS])
        blocks = [*matcher.get_matching_blocks()]
    shared: dict[int, Counter[int]] = defaultdict(Counter)  # bytes, by new line and old line
    for old_at, new_at, count in blocks:
        for step in range(count):
            shared[new_places[new_at + step]][old_places[old_at + step]] += len(new_tokens[new_at + step])
    survived = sum(shared.values(), Counter[int]())
    for at in wanted:
        sources, length = shared[at], _length(new.lines[at])
        if sources and sources.total() == length and all(survived[one] == _length(old.lines[one]) for one in sources):
            yield at, _ancestor(old, sorted(sources), is_same=True)
        elif alike := [
            one
            for one, count in sorted(sources.items())
            if count >= _LEAST_LIKENESS * min(length, _length(old.lines[one])) and count >= length / 4
        ]:
            yield at, _ancestor(old, alike)
        elif len(olds) == len(news) <= _NEIGHBOURS and length:
            yield at, _ancestor(old, [olds[at - news.start]])


def _ancestor(old: Side, places: Sequence[int], *, is_same: bool = False) -> Ancestor:
    return Ancestor(old.path, {old.start + at: old.lines[at] for at in places}, is_same)


def _tokens(side: Side, places: range) -> tuple[list[bytes], list[int]]:
    found = [(token, at) for at in places for token in _TOKEN.findall(side.lines[at].replace(b"'", b'"'))]
    return [token for token, _ in found], [at for _, at in found]


def _length(line: bytes) -> int:
    return sum(map(len, _TOKEN.findall(line)))
