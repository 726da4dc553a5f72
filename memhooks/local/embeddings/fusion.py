"""One ranking from two: by words and by meaning. `benchmarks/meaning.py` measures each choice made here."""

from __future__ import annotations

from memhooks.local.matching import best

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.questions import Candidate
    from memhooks.local.embeddings.corpus import Corpus
    from memhooks_adapters.base import Request

# The similarity below which meaning says nothing. An off-topic prompt's nearest commit stays under the first.
_FLOOR = 0.45
_FLOOR_FOR_PERSON = 0.3
_RANK_OFFSET = 5
_WEIGHT_OF_MEANING = 0.5  # at 1, it pushes the words' best answers out of the top three
_CONSIDERED = 30
_MOST_IN_HOOK = 3


def is_useful_for(request: Request) -> bool:
    """Where files are known, meaning adds nothing to their history and blame that is worth loading a model for."""
    return bool(request.query.strip()) and not (request.kind == "task" and request.paths)


def fused(
    corpus: Corpus, request: Request, by_words: list[Candidate], nearest: dict[str, dict[int, float]]
) -> list[Candidate]:
    """Reciprocal rank fusion. `nearest` gives similarities by owner and row."""
    if not (by_meaning := _close_enough(corpus, request, nearest)):
        return by_words
    candidates: dict[str, Candidate] = {}
    points: dict[str, float] = {}
    for ranking, weight in ((by_words, 1.0), (by_meaning, _WEIGHT_OF_MEANING)):
        for rank, candidate in enumerate(ranking):
            name = candidate.memory.id
            candidates.setdefault(name, candidate).evidence.update(candidate.evidence)
            points[name] = points.get(name, 0) + weight * _RANK_OFFSET / (_RANK_OFFSET + rank)
    for name, candidate in candidates.items():
        candidate.memory.score = round(points[name] / (1 + _WEIGHT_OF_MEANING), 3)
    return sorted(candidates.values(), key=lambda candidate: -points[candidate.memory.id])


def _close_enough(corpus: Corpus, request: Request, nearest: dict[str, dict[int, float]]) -> list[Candidate]:
    """Closest first, one of each text."""
    floor = _FLOOR if request.unasked or request.kind == "cue" else _FLOOR_FOR_PERSON
    found = []
    for owner, similarities in nearest.items():
        rows = best(similarities, len(similarities) if request.kind == "search" else _CONSIDERED)
        close = [row for row in rows if similarities[row] >= floor]
        for row, candidate in corpus.sources[owner].candidates_at(close, request).items():
            candidate.evidence["meaning"] = similarities[row]
            candidate.memory.why = "meaning of the prompt" if request.kind == "task" else ""
            found.append(candidate)
    distinct: dict[str, Candidate] = {}
    for candidate in sorted(found, key=lambda candidate: -candidate.evidence["meaning"]):
        distinct.setdefault(candidate.memory.text, candidate)
    return [*distinct.values()][: _MOST_IN_HOOK if request.unasked else _CONSIDERED]
