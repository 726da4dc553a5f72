"""When shared words are enough. BM25 has no floor that fits every history, so these judge the share of the query."""

from __future__ import annotations

from math import log

from memhooks.core import words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.local.matching import Query

# How cues ask, as opposed to what they ask about.
_ASKING = frozenset(
    """abandoned affect affecting agreed apply applies approach approaches assumptions background behind broke
    broken caused change changed changes choose chose chosen concerning constraints context decide decided decision
    decisions earlier exist exists explain gotchas happen happened happens history important involved know known
    learn learned learnt led lesson lessons matter matters mind past pitfalls previous previously prior rationale
    reason reasons recall regarding rejected related relevant remember say said shaped tell tried wrong went""".split()  # noqa: SIM905
)
_ORDINARY_LENGTH = 1500


def subject_terms(text: str) -> list[str]:
    terms = words.terms(text)
    return [term for term in terms if term not in _ASKING] or terms


def discounted(mass: float, length: int) -> float:
    """A long text holds many words by chance."""
    return mass / (1 + max(length - _ORDINARY_LENGTH, 0) / (10 * _ORDINARY_LENGTH))


def answers(query: Query, mass: float, matched: int) -> bool:
    """For a cue, or a question that a person asked."""
    share = query.coverage(mass, unknown_weight=0.6)
    return share > 0.52 or (matched >= 2 and mass >= 1.5 and share >= 0.25)


def bears_on(query: Query, mass: float, matched: Sequence[str], *, is_backed: bool, in_title: float = 0) -> bool:
    """For a prompt in a hook, where nobody asked. Backing is a path, an identifier or an entity that both name.

    `in_title` is the part of the mass that stands in the memory's first line.
    """
    # In a long history a word that nobody ever wrote marks another subject; in a short one it means little.
    share = query.coverage(mass, unknown_weight=min(max(log(query.memories / 20) / log(250), 0.25), 1))
    if is_backed:
        return (share > 0.55 and mass > 0.6) or (len(matched) >= 2 and share >= 0.35 and mass >= 1.1)
    is_striking = mass >= 1.9 or (mass >= 1.35 and in_title >= 0.7 * mass)
    return len(matched) >= 2 and is_striking and (share >= 0.65 or (mass >= 2.5 and share >= 0.35))


def proper_names(text: str) -> set[str]:
    """Words that are capitalised in mid-sentence, as "Redis" is."""
    sentences = text.replace("?", ".").replace("!", ".").replace("\n", ".").split(".")
    return {name.casefold() for sentence in sentences for name in words.names(sentence)[1:] if name[0].isupper()}


def identifiers(text: str) -> set[str]:
    """The terms that only code would hold: `read_timeout` and `readTimeout` as `readtimeout`, and `sha256`."""
    found = set()
    for name in words.names(text):
        terms = words.terms(name)
        is_compound = len(terms) > 1 and terms[-1] == name.replace("_", "").casefold()
        if name.isascii() and terms and (is_compound or (name[0].isalpha() and not name.isalpha())):
            found.add(terms[-1])
    return found
