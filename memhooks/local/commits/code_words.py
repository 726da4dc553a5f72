"""Which commits wrote the part of a file that a prompt speaks of."""

from __future__ import annotations

from _operator import ne
from itertools import compress
from math import log

from memhooks.core import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeAlias

    from memhooks.local.commits.functions import Functions
    from memhooks.local.matching import Query

    Hits: TypeAlias = list[tuple[float, set[int]]]

_SHORTEST_TERM = 3
# A matching line lends its weight to the lines after it, where a function's body is, and less to those before.
_CARRY_DOWN, _CARRY_UP = 0.96, 0.9
_COLD = 0.01


def hits_of(text: bytes, query: Query, most: float) -> Hits:
    """For each of the query's words in the file: its weight, and the lines that hold it.

    A word that the file holds more than `most` times is passed over: it points nowhere, and is slow to follow.
    """
    code, length = text.lower().replace(b"_", b""), text.count(b"\n") + 1
    hits = []
    for term, rarity in _rarities(query).items():
        if len(stem := _stem(term).encode()) >= _SHORTEST_TERM and 0 < code.count(stem) <= most:
            lines = _lines_holding(code, stem)
            hits.append((rarity * log((length + 1) / (len(lines) + 1)) / log(length + 2), lines))
    return hits


def credit(owners: Sequence[int], hits: Hits) -> tuple[dict[int, float], dict[int, float]]:
    """By commit: the weight of the query's words in its own lines, and its nearness (0 to 1) to the best match."""
    heat: dict[int, float] = {}
    named: dict[int, float] = {}
    for weight, lines in hits:
        heat.update({line: heat.get(line, 0) + weight for line in lines})
        named.update({commit: named.get(commit, 0) + weight for commit in set(map(owners.__getitem__, lines))})
    hottest = max(heat.values(), default=0)
    if not hottest:
        return {}, {}
    return named, {commit: level / hottest for commit, level in _warmth(owners, heat).items()}


def by_function(functions: Functions, hits: Hits) -> dict[int, float]:
    """The weight of the query's words in each function that holds any."""
    masses: dict[int, float] = {}
    for weight, lines in hits:
        masses.update({function: masses.get(function, 0) + weight for function in set(map(functions.around, lines))})
    return masses


def in_name(path: str, query: Query) -> float:
    """The weight of the query's words in a file's own name, which its neighbours do not share."""
    folder, _, name = path.rpartition("/")
    own = {*map(_stem, words.terms(name.partition(".")[0]))}
    shared = {*map(_stem, words.terms(folder))}
    named = {stem: rarity for term, rarity in _rarities(query).items() if (stem := _stem(term)) in own}
    return sum(rarity / (1 + (stem in shared)) for stem, rarity in named.items()) * len(named) / max(len(own), 1)


def _rarities(query: Query) -> dict[str, float]:
    return query.weights | dict.fromkeys(query.unknown, 1.0)


def _warmth(owners: Sequence[int], heat: dict[int, float]) -> dict[int, float]:
    """Each commit's warmest line, which is a match or the first or last of a run of its lines."""
    run_ends = [*compress(range(len(owners)), map(ne, owners, owners[1:]))]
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
