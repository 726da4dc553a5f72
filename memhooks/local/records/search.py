"""The Markdown records that a request should bring."""

from __future__ import annotations

from memhooks.core import words
from memhooks.local import relevance
from memhooks.local.matching import Names, best
from memhooks.local.records.index import alias

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memhooks.local.matching import Query, WordIndex
    from memhooks.local.records.index import Records
    from memhooks_adapters.base import Memory, Request

_CONSIDERED = 60
_ALL = 1 << 30
# What a tie is worth before words and importance. Somebody wrote these down, so they outrank most commits.
_ABOUT_FILE, _ABOUT_FOLDER, _NAMES_FILE, _ABOUT_ANCHOR, _HAS_TAG, _HAS_WORDS = 0.85, 0.75, 0.7, 0.65, 0.45, 0.3
_NO_LONGER_CURRENT = 0.6


def records_for(records: Records, index: WordIndex, query: Query, request: Request) -> list[Memory]:
    is_search = request.kind == "search"
    masses, in_title = query.masses(index), query.masses(index, in_title=True)
    tagged = records.bound("tag", map(alias, request.tags), _CONSIDERED)
    named = Names(request.entities, index).by_row
    ties = _ties(records, request, tagged, named) if request.kind == "task" else {}
    identifiers = relevance.identifiers(request.query)
    scores, reasons = {}, {}
    candidates = [*best(masses, _ALL if is_search else _CONSIDERED), *ties]
    for record, (importance, length) in records.weights(candidates).items():
        mass, matched = relevance.discounted(masses.get(record, 0), length), query.terms_in(index, record)
        is_hinted = record in tagged or record in named
        if request.kind == "task" and request.unasked:
            is_backed = is_hinted or not identifiers.isdisjoint(matched) or in_title.get(record, 0) >= mass / 2
            has_words = relevance.bears_on(query, mass, matched, is_backed=is_backed)
        else:
            has_words = is_search or relevance.answers(query, mass, len(matched))
        if has_words or record in ties:
            by_words = "words of the prompt" if request.kind == "task" else ""
            worth, reasons[record] = ties.get(record, (_HAS_WORDS, by_words))
            share = query.coverage(mass, 0.3) * 0.85 + query.coverage(in_title.get(record, 0), 0) * 0.15
            scores[record] = min(worth + (1 - worth) * 0.85 * share + 0.2 * (importance - 0.5) + 0.04 * is_hinted, 1)
    memories = []
    for record in best(scores, _ALL):
        memory = records.memory(record, None, reasons[record])
        memory.score = round(scores[record] * (_NO_LONGER_CURRENT if memory.status else 1), 3)
        if not (is_search and request.paths) or is_about(memory, request.paths):
            memories.append(memory)
        if len(memories) == request.limit and not (request.since or request.until):
            break
    return memories


def is_about(memory: Memory, paths: Iterable[str]) -> bool:
    """Whether a record's paths or text name one of these, or something inside or around it."""
    return any(
        words.has_phrase(words.words(memory.text), words.words(path) if "/" in path else [])
        or any(path in _with_folders(own) or own in _with_folders(path) for own in memory.paths)
        for path in paths
    )


def _ties(
    records: Records, request: Request, tagged: dict[int, str], named: dict[int, str]
) -> dict[int, tuple[float, str]]:
    """The records that belong to the task whatever their words, weakest tie first so that the strongest stays."""
    ties: dict[int, tuple[float, str]] = {}
    if not request.unasked:
        ties.update((record, (_HAS_WORDS, f"entity {named[record]}")) for record in sorted(named)[-_CONSIDERED:])
    if request.paths or not request.unasked:
        ties.update((record, (_HAS_TAG, f"tag {tag}")) for record, tag in tagged.items())
    folders = [folder for path in request.paths for folder in _with_folders(path)[:-1]]
    for bond, names, worth in (
        ("path", () if request.query else request.anchors, _ABOUT_ANCHOR),
        ("mention", request.paths, _NAMES_FILE),
        ("path", folders, _ABOUT_FOLDER),
        ("path", request.paths, _ABOUT_FILE),
    ):
        found = records.bound(bond, names, _CONSIDERED)
        ties.update((record, (worth, f"about {name}")) for record, name in found.items())
    return ties


def _with_folders(path: str) -> list[str]:
    """`a/b/c` as `a`, `a/b` and `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(1, len(parts) + 1)]
