"""The words that a prompt and a commit share, as far as they say what the work is about."""

from __future__ import annotations

from memhooks.core import prompts, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.matching import Query, WordIndex
    from memhooks_adapters.base import Memory


class SharedWords:
    """Words such as "review" and "PR" count for nothing, and `read_timeout` as one word and not as three."""

    def __init__(self, prompt: str, query: Query, index: WordIndex) -> None:
        self._query = query
        self._index = index
        self._weights = {term: weight for term, weight in query.weights.items() if not prompts.is_filler(term)}
        compounds = (words.terms(name) for name in {*words.names(prompt)} if "_" in name or not name[1:].islower())
        self._parts = {terms[-1]: terms[:-1] for terms in compounds if terms and terms[-1] == "".join(terms[:-1])}

    def evidence(self, commit: int, memory: Memory) -> dict[str, float]:
        shared = self._once(self._query.terms_in(self._index, commit))
        if not shared:
            return {}
        in_subject = self._once(self._query.terms_in(self._index, commit, in_title=True))
        of_paths = shared.keys() & words.terms(" ".join(memory.paths))
        return {
            "topic in subject": sum(in_subject.values()),
            "topic in body": sum(weight for term, weight in shared.items() if term not in in_subject),
            "topic in paths": sum(map(shared.__getitem__, of_paths)),
            "rarest word": max(shared.values()),
        }

    def _once(self, terms: list[str]) -> dict[str, float]:
        parts = {part for term in terms for part in self._parts.get(term, ())}
        return {term: self._weights[term] for term in terms if term in self._weights and term not in parts}
