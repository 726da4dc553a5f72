"""Which commits wrote the part of a file that a prompt speaks of."""

from __future__ import annotations

from itertools import compress
from math import log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.local.matching import Query

_SHORTEST_TERM = 3
# A matching line lends its weight to the lines after it, where a function's body is, and less to those before.
_CARRY_DOWN, _CARRY_UP = 0.96, 0.9
_COLD = 0.01


def credit(owners: Sequence[int], text: bytes, query: Query, most: float) -> tuple[dict[int, float], dict[int, float]]:
    """By commit: the weight of the query's words in its own lines, and its nearness (0 to 1) to the best match.

    A word that the file holds more than `most` times is passed over: it points nowhere, and is slow to follow.
    """
    code = text.lower().replace(b"_", b"")
    heat: dict[int, float] = {}
    named: dict[int, float] = {}
    for term, rarity in (query.weights | dict.fromkeys(query.unknown, 1.0)).items():
        if len(stem := _stem(term).encode()) >= _SHORTEST_TERM and 0 < code.count(stem) <= most:
            hits = _lines_holding(code, stem)
            weight = rarity * log((len(owners) + 1) / (len(hits) + 1)) / log(len(owners) + 2)
            heat.update({line: heat.get(line, 0) + weight for line in hits})
            named.update({commit: named.get(commit, 0) + weight for commit in set(map(owners.__getitem__, hits))})
    hottest = max(heat.values(), default=0)
    if not hottest:
        return {}, {}
    return named, {commit: level / hottest for commit, level in _warmth(owners, heat).items()}


def _warmth(owners: Sequence[int], heat: dict[int, float]) -> dict[int, float]:
    """Each commit's warmest line, which is a match or the first or last of a run of its lines."""
    run_ends = [*compress(range(len(owners)), map(int.__ne__, owners, owners[1:]))]
    downwards, upwards = sorted({*heat, *(end + 1 for end in run_ends)}), sorted({*heat, *run_ends}, reverse=True)
    warmth: dict[int, float] = {}
    for carry, lines in ((_CARRY_DOWN, downwards), (1 / _CARRY_UP, upwards)):
        level, previous = 0.0, lines[0]
        for line in lines:
            level *= carry ** (line - previous)
            previous = line
            if line in heat and heat[line] > level:
                level = heat[line]
            if level > _COLD and level > warmth.get(owners[line], 0):
                warmth[owners[line]] = level
    return warmth


def _lines_holding(code: bytes, word: bytes) -> set[int]:
    found, line = set(), 0
    for before in code.split(word)[:-1]:
        line += before.count(b"\n")
        found.add(line)
    return found


def _stem(term: str) -> str:
    for ending, shortest in (("ing", 7), ("ed", 6), ("s", 4)):
        if term.endswith(ending) and len(term) >= shortest:
            return term.removesuffix(ending)
    return term
