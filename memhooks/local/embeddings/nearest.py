"""The memories closest to a vector: shortlisted by sign bits, then compared exactly."""

from __future__ import annotations

from memhooks.local.embeddings import vectors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.embeddings.corpus import Corpus
    from memhooks.local.embeddings.store import Store

_SHORTLIST = 150


class Neighbours:
    """One owner's vectors, as far as this work tree has their memories."""

    def __init__(self, store: Store, corpus: Corpus, owner: str) -> None:
        self._store = store
        self._corpus = corpus
        self._owner = owner
        self._signs = store.signs(owner)

    def of(self, question: bytes) -> dict[int, float]:
        """Row ids with their similarity, on a scale where any model gives unrelated texts 0 and equal ones 1."""
        asked, baseline = int.from_bytes(vectors.signs(question)), self._store.baseline
        distances = {passage: (signs ^ asked).bit_count() for passage, signs in self._signs.items()}
        ordered = sorted(distances, key=distances.__getitem__)
        found: dict[int, float] = {}
        for start in range(0, len(ordered), _SHORTLIST):
            passages = self._store.passages(ordered[start : start + _SHORTLIST])
            rows = self._corpus.ids_of(self._owner, [name for name, _ in passages])
            for name, vector in passages:
                if row := rows.get(name):
                    similarity = (vectors.cosine(question, vector) - baseline) / (1 - baseline)
                    found[row] = max(similarity, found.get(row, -1))
            if len(found) >= _SHORTLIST // 2:
                break
        return found
