"""A search for a person who browses: every match is counted, and any id or range of lines may be asked for."""

import os
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import TypeVar
from urllib.parse import unquote

from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.questions import CONVERSATION, SUMMARY_TYPES, Candidate, is_commit
from memhooks.local.backend import LocalBackend
from memhooks.local.database import ALL
from memhooks.local.records.reader import IMPORTANCE
from memhooks.local.records.source import is_about
from memhooks.local.source import Sources
from memhooks.queries import listing, lookup, names, outputs
from memhooks.queries.packs import Pack
from memhooks.queries.scenes import scene_at, target_of
from memhooks.queries.why import story_of
from memhooks.recall.scene import Scene
from memhooks_adapters.base import BackendError, Memory, Request

T = TypeVar("T")

LOCAL_SOURCES = ("commits", "shared records", "personal memories", "conversations", "reviews")
_MOST_COUNTED = 50_000  # each is read, so a huge history must stop somewhere
_SHORTEST_ID = 7  # a shorter word, such as "added", starts a hash by chance


@dataclass(frozen=True)
class Filters:
    query: str = ""
    path: str = ""  # perhaps with lines
    type: str = ""
    source: str = ""  # one of LOCAL_SOURCES, or a server's name
    importance: str = ""
    since: str = ""
    until: str = ""


@dataclass
class Results:
    page: Pack
    number: int  # of the page, from 1
    total: int
    has_more: bool  # than were counted
    importances: dict[str, str]  # of records, by their source


def results(root: str, filters: Filters, number: int, size: int) -> Results:
    has_lines = bool(filters.path and target_of(filters.path, root).spans)
    # Lines may have come from another file, so the path must not limit the search.
    scene = scene_at(root, [filters.path] if filters.path and not has_lines else [])
    servers = [name for name in scene.settings.backends if name != LOCAL]
    _check("source", filters.source, [*LOCAL_SOURCES, *servers])
    _check("importance", filters.importance, [*IMPORTANCE])
    importances = _importances(scene)
    is_on_lines, notes = _on_lines(root, filters.path, importances) if has_lines else (lambda memory: True, [])

    def passes(memory: Memory) -> bool:
        importance = importances.get(memory.source) if memory.backend == LOCAL else None
        is_of_kind = filters.source in ("", source_of(memory)) and filters.importance in ("", importance)
        return is_of_kind and is_on_lines(memory)

    # Search opens on everything, and a long history is much quicker to count than to read.
    is_everything = filters == Filters() and not any(route.exclude for route in scene.routes.values())
    if is_everything and LOCAL in scene.settings.backends:
        return _newest(scene, number, size, importances)
    is_narrowed = bool(filters.source or filters.importance or has_lines)
    matches = lookup.matches(
        scene,
        filters.query,
        _MOST_COUNTED,
        type=filters.type,
        since=filters.since,
        until=filters.until,
        only=filters.source if filters.source in servers else LOCAL if is_narrowed else None,
        keep=passes if is_narrowed else None,
    )
    found = matches.ranked
    if named := _named(scene, filters.query):
        others = (one for one in found if (one.memory.backend, one.memory.id) != (named.backend, named.id))
        found = [Candidate(named), *others]
    number, shown = page_of(found, number, size)
    page = lookup.found_in(scene, matches.answers, shown, matches.excluded)
    page.warnings += notes
    return Results(page, number, len(found), matches.has_more, importances)


def _newest(scene: Scene, number: int, size: int, importances: dict[str, str]) -> Results:
    def count(sources: Sources) -> int:
        commits, everything = sources.by_name["commits"], Request(limit=ALL)
        others = sum(len(source.between(everything)) for source in sources.each() if source is not commits)
        others += sum(len(talk.summaries(everything)) for talk in sources.named("conversations"))
        return others + (commits.history.size if commits.history else 0)

    matches = lookup.matches(scene, "", max(number * size, lookup.MOST_FROM_A_SERVER))
    theirs = [len(answer.candidates) for answer in matches.answers if answer.backend != LOCAL]
    total = max(_read(scene, count, 0) + sum(theirs), len(matches.ranked))
    number, shown = page_of(matches.ranked, number, size)
    page = lookup.found_in(scene, matches.answers, shown, 0)
    return Results(page, number, total, lookup.MOST_FROM_A_SERVER in theirs, importances)


def page_of(items: list[T], number: int, size: int) -> tuple[int, list[T]]:
    """The page's number and items. Past the end, it is the last page."""
    number = min(number, max(-(-len(items) // size), 1))
    return number, items[(number - 1) * size : number * size]


def source_of(memory: Memory) -> str:
    commits, shared, personal, conversations, reviews = LOCAL_SOURCES
    if memory.backend != LOCAL:
        return memory.backend
    if listing.is_personal(memory):
        return conversations if memory.type in (CONVERSATION, *SUMMARY_TYPES) else personal
    return commits if is_commit(memory) else reviews if memory.type == "review" else shared


def _check(name: str, value: str, choices: list[str]) -> None:
    if value and value not in choices:
        raise UsageError(f"{value} is no {name}; choose from {', '.join(choices)}")


def _importances(scene: Scene) -> dict[str, str]:
    def read(sources: Sources) -> dict[str, float]:
        records = sources.by_name["records"].records
        return records.importances() if records else {}

    words = {worth: word for word, worth in IMPORTANCE.items()}
    worths: dict[str, float] = _read(scene, read, {})
    return {source: words[worth] for source, worth in worths.items()}


def _read(scene: Scene, reader: Callable[[Sources], T], otherwise: T) -> T:
    """The search itself will say why an index cannot be read."""
    with suppress(BackendError), closing(LocalBackend(scene.repo, scene.settings)) as local:
        return local.read(reader)
    return otherwise


def _on_lines(root: str, place: str, records: dict[str, str]) -> tuple[Callable[[Memory], bool], list[str]]:
    """A test for what is in the story of the lines. A record names no lines, so one about the file passes too."""
    story = story_of(place, root)
    told = {entry.memory.id for entry in story.entries}

    def is_on_lines(memory: Memory) -> bool:
        return memory.id in told or (memory.source in records and is_about(memory, [story.path]))

    return is_on_lines, story.notes


def _named(scene: Scene, query: str) -> Memory | None:
    """The memory whose id the query is. A server is asked only for an id that bears its name."""
    if output := outputs.named(query):
        return output
    ref = names.as_typed(scene, query)
    is_prefixed = ref.partition(":")[0] in scene.settings.backends
    for spelling in dict.fromkeys(filter(None, [ref, unquote(ref)])):
        with suppress(MemHooksError):
            memory = lookup.one(scene, spelling if is_prefixed else f"{LOCAL}:{spelling}")
            is_start = len(spelling) >= _SHORTEST_ID and memory.id.startswith(spelling.lower())
            is_file = os.path.basename(spelling) == os.path.basename(memory.source)
            if is_prefixed or is_start or is_file or spelling == memory.id or "#" in spelling:  # and not just its title
                return memory
    return None
