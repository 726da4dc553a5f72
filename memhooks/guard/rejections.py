"""Whether a change writes again what the user rejected in a file: the same code, or the thing that they named."""

from __future__ import annotations

from memhooks.core import words
from memhooks.guard.dossier import REJECTED
from memhooks.guard.hunks import Hunk
from memhooks.guard.repeats import Repeat
from memhooks.guard.shapes import Shape
from memhooks.local.records.folders import has_conversations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence

    from memhooks.core.event import Span
    from memhooks.guard.dossier import Dossier
    from memhooks.guard.repeats import Comparison
    from memhooks.guard.shapes import Language
    from memhooks.local.conversations.rejections import Rejection

_COVERED = 0.6
# The code that replaced a rejected line often has its shape, so a short one is known only with its names.
_FEWEST_RUNS, _MANY_RUNS = 5, 25
_SHORTEST_TERM = 4
_CLAUSE_ENDS = str.maketrans(dict.fromkeys(",;:!?()—", "\n") | {"'": "", "’": ""})
_NEGATIONS = {"never", "dont", "not", "no", "stop", "avoid", "without", "cant", "cannot", "shouldnt", "mustnt"}
_USES = {"use", "using", "call", "calling", "import", "importing", "add", "adding", "want", "more"}
_TURNS = {"because", "since", "but", "so", "otherwise", "for", "in", "on", "when", "if", "with", "to"}
_ADVICE = {"use", "try", "keep", "instead", "prefer", "should", "stick", "go"}


def rejected_again(
    comparison: Comparison, places: Mapping[str, Sequence[Span]], conversation: str = "", *, unasked: bool = False
) -> Iterator[Repeat]:
    """What was rejected in `conversation` itself is still before the agent, and is left out."""
    if not has_conversations(comparison.repo):
        return
    from memhooks.local.conversations.rejections import banned_names, rejected_in, standing_ban
    from memhooks.local.source import Sources

    sources = Sources(comparison.repo, unasked=unasked)
    sources.by_name["conversations"].open()
    try:
        banned = banned_names(sources)
        for path, spans in places.items():
            if not (known := comparison.dossier(path)):
                continue
            if banned and not words.is_document(path):
                hunks = [hunk for hunk in comparison.hunks_of(path, known) if hunk.touches(spans)]
                for name, hunk in _first_uses(banned, hunks, known):
                    if (ban := standing_ban(sources, name)) and ban.conversation != conversation:
                        yield Repeat(REJECTED, ban.memory.id, path, hunk.span(), ban.memory.date, ban.words)
            names = dict.fromkeys((path, known.path, *known.earlier))
            rejected = (one for name in names for one in rejected_in(sources, name))
            if earlier := [one for one in rejected if one.conversation != conversation]:
                hunks, language = comparison.hunks_of(path, known), known.language()
                for rejection in earlier:
                    if again := [hunk for hunk in _writing(rejection, hunks, language) if hunk.touches(spans)]:
                        memory = rejection.memory
                        later = next((part for part in memory.status.split("; ") if "newer" in part), "")
                        yield Repeat(REJECTED, memory.id, path, again[0].span(), memory.date, rejection.words, later)
    finally:
        sources.close()


def _first_uses(names: list[str], hunks: list[Hunk], known: Dossier) -> Iterator[tuple[str, Hunk]]:
    """Of the names that the file lacked. A plain word could be anybody's variable, so it counts only as a module."""
    language, held = known.language(), known.names.lower()
    for hunk in hunks:
        added = b" ".join(hunk.marked(b"+")).lower()
        for name in names:
            word = name.lower().encode()
            if word not in added or b" %b " % word in held:
                continue
            is_compound = "_" in name or not (name[1:].islower() or name.isupper())
            is_used = is_compound and name.encode() in _brought_in(hunk, language)
            if is_used or word in map(_module, language.code(hunk.marked(b"+"))):
                yield name, hunk


def _module(line: bytes) -> bytes:
    """The package that a line imports, in lower case, if it does."""
    line = line.strip().lower().replace(b"'", b'"')
    first, _, rest = line.partition(b" ")
    if b'require("' in line:
        rest = line.partition(b'require("')[2]
    elif first in (b"import", b"require", b"}") and b'"' in rest and (first != b"}" or rest.startswith(b"from")):
        rest = rest.split(b'"')[1]
    elif not (first == b"import" or (first == b"from" and b" import " in rest) or (first == b"use" and b"::" in rest)):
        return b""
    return rest.translate(bytes.maketrans(b'./:;,"', b"      ")).partition(b" ")[0]


def _writing(rejection: Rejection, hunks: list[Hunk], language: Language) -> list[Hunk]:
    """The hunks that write it again."""
    rejected = Shape([Hunk(1, 1, [b"+" + line.encode("utf-8", "replace") for line in rejection.lines])], language)
    if named := _named(rejection.words, _terms(rejected.names)):
        return [hunk for hunk in hunks if named & _terms(_brought_in(hunk, language))]
    shape = Shape(hunks, language)
    shared = shape.gained & rejected.gained
    has_its_names = len(shape.names & rejected.names) > len(rejected.names) / 2 or not rejected.names
    if len(shared) < max(_COVERED * len(rejected.gained), _FEWEST_RUNS if has_its_names else _MANY_RUNS):
        return []
    return [hunk for runs, hunk in zip(shape.parts, hunks, strict=True) if len(runs & shared) * 4 > len(shared)]


def _named(said: str, in_code: set[str]) -> set[str]:
    """What the user ruled out: the object of a "never use", or a word for something new in the rejected code."""
    found = set()
    for clause in said.translate(_CLAUSE_ENDS).replace(". ", "\n").split("\n"):
        spoken = words.words(clause)
        at = next((at for at, word in enumerate(spoken) if word in _NEGATIONS), None)
        if at is None and not _ADVICE.isdisjoint(spoken):
            continue
        rest = spoken if at is None else spoken[at + 1 :]
        rest = rest[: next((end for end, word in enumerate(rest) if word in _TURNS), None)]
        things = [_stem(word) for word in rest if word not in words.STOP_WORDS and word not in _USES]
        found |= in_code.intersection(things)
        if at is not None and rest and rest[0] in _USES and len(things) == 1:
            found.update(things)
    return {term for term in found if len(term) >= _SHORTEST_TERM}


def _brought_in(hunk: Hunk, language: Language) -> set[bytes]:
    """Names that the file lacked. Words in a comment or a string do nothing."""
    code = (line.replace(b"'", b'"') for line in language.code(hunk.marked(b"+")))
    lines = [line if b"import" in line else b" ".join(line.split(b'"')[::2]) for line in code]
    return set(filter(language.is_new, language.tokens(lines)))


def _terms(names: Iterable[bytes]) -> set[str]:
    return {_stem(term) for name in names for term in words.terms(name.decode("utf-8", "replace"))}


def _stem(word: str) -> str:
    """`threads`, `threading` and `threaded` are one, and so are `cache` and `caching`."""
    stem = word.removesuffix("s").removesuffix("ing").removesuffix("ed").removesuffix("e")
    return stem if len(stem) >= _SHORTEST_TERM else word.removesuffix("s")
