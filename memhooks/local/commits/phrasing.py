"""How alike a prompt and a commit are worded, whatever the endings of their words."""

from __future__ import annotations

from itertools import pairwise

from memhooks.core import prompts, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

    from memhooks_adapters.base import Memory

_ENDINGS = ("ations", "ation", "ing", "ed", "es", "s", "e")
_SHORTEST_STEM = 4
_CHARACTERS_READ, _PATHS_READ = 2500, 30
_UNKNOWN_WEIGHT = 0.8  # no commit has the word as it stands, though one may have another form of it
_TIDYING = frozenset(
    """chore clean cleanup comment comments docs extract feedback format lint move refactor rename review simplify
    split style tidy typo typos""".split()  # noqa: SIM905
)


class Phrasing:
    """`weights` has the rarity of the prompt's words. A scope, as in "net/dns: …", says where and not what."""

    def __init__(self, prompt: str, weights: Mapping[str, float], unknown: Iterable[str]) -> None:
        rarities = {**dict.fromkeys(unknown, _UNKNOWN_WEIGHT), **weights}
        said = [*map(_stem, words.terms(_without_scope(prompt)))]
        topic = {_stem(term): weight for term, weight in rarities.items() if not prompts.is_filler(term)}
        self._weights = weights = {stem: topic[stem] for stem in said if stem in topic}
        self._stems = {stem + ending: stem for stem in weights for ending in ("", *_ENDINGS)}
        self._pairs = {pair for pair in pairwise(said) if all(map(weights.__contains__, pair))}

    def evidence(self, memory: Memory) -> dict[str, float]:
        stem_of, weights = self._stems.get, self._weights
        said = [stem_of(word) for word in words.words(memory.text[:_CHARACTERS_READ]) if word not in words.STOP_WORDS]
        subject = {*words.terms(_without_scope(memory.title))}
        shared = weights.keys() & {*said, *map(stem_of, subject)}
        of_paths = map(stem_of, words.words(" ".join(memory.paths[:_PATHS_READ])))
        pairs = self._pairs.intersection(pairwise(said))
        return {
            "phrases": sum(min(weights[first], weights[second]) for first, second in pairs),
            "topic beyond paths": sum(map(weights.__getitem__, shared.difference(of_paths))),
            "subject on topic": len(subject & self._stems.keys()) / (len(subject) + 1),
            "tidies": not _TIDYING.isdisjoint(words.words(memory.title)),
        }


def _without_scope(text: str) -> str:
    scope, _, rest = text.partition(": ")
    return rest if rest and len(scope.replace(", ", ",").split()) == 1 else text


def _stem(term: str) -> str:
    ending = next((one for one in _ENDINGS if term.endswith(one) and len(term) - len(one) >= _SHORTEST_STEM), "")
    return term.removesuffix(ending)
