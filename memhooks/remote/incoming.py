"""What is kept of a server's reply: its memories, scrubbed and of bounded size, with the evidence for each."""

from __future__ import annotations

import time

from memhooks.core.questions import Candidate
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
# Folder and file names that say nothing about the subject.
_LAYOUT = frozenset(["app", "index", "init", "internal", "lib", "main", "mod", "pkg", "src", "test", "tests", "utils"])


def cleaned(connection: Connection, memories: Sequence[Memory]) -> list[Memory]:
    return [_cleaned(connection, memory) for memory in memories[:_MAX_MEMORIES]]


def candidates(connection: Connection, request: Request, memories: Iterable[Memory]) -> list[Candidate]:
    """Servers are asked to apply the floor and the dates, but not all of them can."""
    floor = connection.table.get("floor") if request.query and request.kind != "page" else None
    found = []
    for memory in memories:
        if memory.text.strip() and _is_in_time(memory, request):
            is_low = bool(floor) and memory.score is not None and memory.score < (floor or 0)
            evidence: dict[str, float] = {"server": 1, "below floor": is_low}
            if request.kind == "task" and request.unasked:
                usual = connection.table.get("floor") or getattr(connection.backend(), "floor", 0)
                evidence |= _ties(memory, request, usual)
            found.append(Candidate(memory, evidence))
    return found[: request.limit]


def _ties(memory: Memory, request: Request, floor: float) -> dict[str, float]:
    """What ties a memory to the task, beside its score."""
    paths = wording.paths_of(request)
    text = " ".join([memory.title, memory.text, *memory.tags])
    files = [*filter(None, map(_subject_of, paths))]
    return {
        "placed": wording.touches(memory, paths) or any("/" in path and path in memory.text for path in paths),
        "margin": (memory.score - floor) / (1 - floor) if memory.score is not None and 0 < floor < 1 else 0,
        "shares a word": any(wording.shared(subject, text) for subject in [request.terms, *files]),
        # One word is too little for a prompt, as "that was easy" shows, but it may be all of a file's name.
        "shares the prompt": wording.is_about(request.terms, text) and wording.shared(request.terms, text) >= 2,
        "names the file": any(wording.shared(subject, text) >= min(len(subject), 2) for subject in files),
    }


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
