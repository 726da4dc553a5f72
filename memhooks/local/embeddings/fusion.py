"""One ranking from two: by words and by meaning. `benchmarks/meaning.py` measures each choice made here."""

from __future__ import annotations

from memhooks.local.matching import best

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.sources import Sources
    from memhooks_adapters.base import Memory, Request

# The similarity below which meaning says nothing. An off-topic prompt's nearest commit stays under the first.
_FLOOR = 0.45
_FLOOR_FOR_PERSON = 0.3
_RANK_OFFSET = 5
_WEIGHT_OF_MEANING = 0.5  # at 1, it pushes the words' best answers out of the top three
_CONSIDERED = 30
_MOST_IN_HOOK = 3
_ALL = 1 << 30


def is_useful_for(request: Request) -> bool:
    """Where files are known, meaning adds nothing to their history and blame that is worth loading a model for."""
    return bool(request.query.strip()) and not (request.kind == "task" and request.paths)


def fused(
    sources: Sources, request: Request, by_words: list[Memory], commits: dict[int, float], records: dict[int, float]
) -> list[Memory]:
    """Reciprocal rank fusion. `commits` and `records` give the similarity of the nearest, by row id."""
    by_meaning = _close_enough(sources, request, commits, records)
    if not by_meaning:
        return by_words
    memories: dict[str, Memory] = {}
    points: dict[str, float] = {}
    for ranking, weight in ((by_words, 1.0), (by_meaning, _WEIGHT_OF_MEANING)):
        for rank, memory in enumerate(ranking):
            memories.setdefault(memory.id, memory)
            points[memory.id] = points.get(memory.id, 0) + weight * _RANK_OFFSET / (_RANK_OFFSET + rank)
    for name, memory in memories.items():
        memory.score = round(points[name] / (1 + _WEIGHT_OF_MEANING), 3)
    return sorted(memories.values(), key=lambda memory: -points[memory.id])


def _close_enough(
    sources: Sources, request: Request, commits: dict[int, float], records: dict[int, float]
) -> list[Memory]:
    """Closest first, one of each text."""
    floor = _FLOOR if request.unasked or request.kind == "cue" else _FLOOR_FOR_PERSON
    why = "meaning of the prompt" if request.kind == "task" else ""
    if request.kind == "search":
        commits, records = _within_filters(sources, request, commits, records)
    found = [
        source.memory(row, similarities[row], why)
        for source, similarities in ((sources.records, records), (sources.history, commits))
        for row in best(similarities, _CONSIDERED)
        if source and similarities[row] >= floor
    ]
    distinct: dict[str, Memory] = {}
    for memory in sorted(found, key=lambda memory: -(memory.score or 0)):
        distinct.setdefault(memory.text, memory)
    return [*distinct.values()][: _MOST_IN_HOOK if request.unasked else _CONSIDERED]


def _within_filters(
    sources: Sources, request: Request, commits: dict[int, float], records: dict[int, float]
) -> tuple[dict[int, float], dict[int, float]]:
    """A search's paths and dates hold for meaning as they do for words."""
    from memhooks.local.browse import day
    from memhooks.local.records.search import is_about

    since, until = request.since or 0, request.until or float("inf")
    if history := sources.history:
        placed = {commit for path in request.paths for commit in history.touching(path, _ALL)}
        kept = (
            row for row in commits if (row in placed or not request.paths) and since <= history.time_of(row) <= until
        )
        commits = {row: commits[row] for row in kept}
    if sources.records and (request.paths or request.since or request.until):
        first, last = day(since), day(request.until) if request.until else "9"
        memories = {row: sources.records.memory(row) for row in records}
        records = {
            row: records[row]
            for row, memory in memories.items()
            if (not request.paths or is_about(memory, request.paths)) and first <= (memory.date or first) <= last
        }
    return commits, records
