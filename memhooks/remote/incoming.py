"""What is kept of a server's reply: the relevant memories, scrubbed and of bounded size."""

from __future__ import annotations

import time

from memhooks.core.quoting import cut
from memhooks.core.words import terms, unique
from memhooks_adapters import wording
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks.remote.connection import Connection
    from memhooks_adapters.base import Request

_MAX_MEMORIES = 201
_MAX_TEXT = 32_000
_MAX_FIELD = 500
_MAX_LIST = 50
# How far from the floor towards a perfect score a memory must be to pass a hook with one shared word, or with none.
_MARGIN_WITH_A_WORD, _MARGIN_ALONE = 0.15, 0.65
# Folder and file names that say nothing about the subject.
_LAYOUT = frozenset(["app", "index", "init", "internal", "lib", "main", "mod", "pkg", "src", "test", "tests", "utils"])


def cleaned(connection: Connection, memories: Sequence[Memory]) -> list[Memory]:
    return [_cleaned(connection, memory) for memory in memories[:_MAX_MEMORIES]]


def relevant(connection: Connection, request: Request, memories: Iterable[Memory]) -> list[Memory]:
    """Servers are asked to apply the floor and the dates, but not all of them can."""
    floor = connection.table.get("floor")
    kept = [memory for memory in memories if memory.text.strip() and _is_in_time(memory, request)]
    if floor and request.query and request.kind != "page":
        kept = [memory for memory in kept if memory.score is None or memory.score >= floor]
    if request.kind == "task" and request.unasked:
        floor = floor or getattr(connection.backend(), "floor", 0)
        kept = [memory for memory in kept if _bears_on(memory, request, floor)]
    return kept[: request.limit]


def _bears_on(memory: Memory, request: Request, floor: float) -> bool:
    """Nobody asked, and what a score means depends on the server's embedding model. So words must back it."""
    paths = wording.paths_of(request)
    if wording.touches(memory, paths) or any("/" in path and path in memory.text for path in paths):
        return True
    text = " ".join([memory.title, memory.text, *memory.tags])
    files = [*filter(None, map(_subject_of, paths))]
    margin = (memory.score - floor) / (1 - floor) if memory.score is not None and 0 < floor < 1 else 0
    if margin >= _MARGIN_WITH_A_WORD and any(wording.shared(subject, text) for subject in [request.terms, *files]):
        return True
    # One word is too little for a prompt, as "that was easy" shows, but it may be all of a file's name.
    shares_prompt = wording.is_about(request.terms, text) and wording.shared(request.terms, text) >= 2
    names_file = any(wording.shared(subject, text) >= min(len(subject), 2) for subject in files)
    return margin >= _MARGIN_ALONE or shares_prompt or names_file


def _subject_of(path: str) -> list[str]:
    """The words of a file's name or, where that says nothing, of its folder's."""
    *folders, name = path.split("/")
    names = [name.partition(".")[0], *folders[-1:]]
    return next(filter(None, ([term for term in unique(terms(name)) if term not in _LAYOUT] for name in names)), [])


def _is_in_time(memory: Memory, request: Request) -> bool:
    if not memory.date:
        return request.kind != "recent"
    first = "" if request.since is None else _day(request.since)
    return first <= memory.date <= ("9" if request.until is None else _day(request.until))


def _day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(max(seconds, 0)))


def _cleaned(connection: Connection, memory: Memory) -> Memory:
    def line(value: object) -> str:
        return " ".join(connection.cleaned(str(value)[: 4 * _MAX_FIELD]).split())[:_MAX_FIELD]

    is_scaled = memory.score is not None and memory.score < 1.01  # one far above 1 is on some other scale
    return Memory(
        line(memory.id),
        # Scrubbed before the last cut, which could otherwise leave half of a secret.
        cut(connection.cleaned(memory.text[: 2 * _MAX_TEXT]), _MAX_TEXT),
        backend=connection.name,
        date=line(memory.date)[:10] if memory.date else None,
        score=round(min(max(memory.score or 0.0, 0.0), 1.0), 4) if is_scaled else None,
        tags=[*map(line, memory.tags[:_MAX_LIST])],
        paths=[*map(line, memory.paths[:_MAX_LIST])],
        **{name: line(getattr(memory, name)) for name in ("source", "why", "title", "type", "status")},
    )
