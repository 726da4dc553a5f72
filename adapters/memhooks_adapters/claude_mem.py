"""claude-mem's worker: the observations of one project, which is the bank."""

from __future__ import annotations

import json
from functools import partial

from memhooks_adapters import wording
from memhooks_adapters.adapter import ENOUGH, Adapter, merged
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.replies import at, day, moment, records, text, texts
from memhooks_adapters.web import Calls, unless_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar

    from memhooks_adapters.replies import Record

_MAX_QUERY = 500  # it travels in the URL
_MAX_WORDS = 6
_PER_WORD = 25


class ClaudeMem(Adapter):
    OPTIONS: ClassVar[Mapping[str, type | tuple[str, ...]]] = {"obs_type": list}

    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        ask = partial(_observations, calls, request)
        paths = wording.paths_of(request)
        searches = []
        if request.query:
            searches.append(partial(ask, query=request.query[:_MAX_QUERY]))
        if request.query and request.tags:
            searches.append(partial(ask, query=request.query[:_MAX_QUERY], concepts=_listed(request.tags)))
        if paths:
            searches.append(partial(ask, files=_listed(paths), orderBy="date_desc", limit=_PER_WORD))
        found = merged(*calls.together(searches))
        # With Chroma the worker returns the nearest observations, however far, and no score to tell by.
        worded = [memory for memory in found if wording.shared(request.terms, _wording(memory))]
        touching = [memory for memory in found if wording.touches(memory, paths)]
        if request.query and len(worded) < ENOUGH:
            # Without Chroma it matches the whole query as one phrase, so a question finds nothing.
            words = [*sorted(request.terms, key=len, reverse=True)[:_MAX_WORDS], *request.entities[:2]]
            more = merged(*calls.together([partial(ask, query=word, limit=_PER_WORD) for word in words]))
            worded += [memory for memory in more if wording.is_about(request.terms, _wording(memory))]
        return sorted(merged(worded, touching), key=lambda memory: -_standing(memory, request))

    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        return _observations(calls, request, orderBy="date_desc", files=_listed([*request.paths]))

    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        record = unless_missing(lambda: calls.get(f"/api/observation/{id}")) if id.isdecimal() else None
        # The route ignores projects, so an id could name an observation of any.
        return _memory(record) if isinstance(record, dict) and at(record, "project") == request.bank else None


def _observations(calls: Calls, request: Request, **params: Any) -> list[Memory]:
    if not request.bank:
        raise BackendError("claude-mem needs a project as its bank, or it would search every one")
    fixed = {
        "format": "json",
        "type": "observations",  # or the user's raw prompts come too
        "project": request.bank,
        "obs_type": _listed(request.options.get("obs_type", ())),
        "dateStart": moment(request.since or 1),  # or Chroma drops all that is older than 90 days
        "dateEnd": moment(request.until),
        "limit": request.limit,
    }
    return [*map(_memory, records(calls.get("/api/search", **fixed | params), "observations"))]


def _listed(values: list[str] | tuple[str, ...]) -> str | None:
    return ",".join(value for value in values if "," not in value) or None


def _standing(memory: Memory, request: Request) -> float:
    """Shared words count most. Equal ones keep the worker's order."""
    by_words = wording.shared(request.terms, _wording(memory)) + wording.shared(request.terms, memory.title) / 4
    is_named = any(entity.casefold() in memory.text.casefold() for entity in request.entities)
    is_tagged = not {*memory.tags, memory.type}.isdisjoint(request.tags)
    return by_words + wording.touches(memory, [*request.paths]) + (is_named + is_tagged) / 2


def _wording(memory: Memory) -> str:
    return " ".join([memory.text, memory.source, *memory.tags])


def _memory(record: Record) -> Memory:
    title = text(record.get("title"))
    facts = [f"- {fact}" for fact in _embedded(record, "facts")]
    return Memory(
        text(record.get("id")),
        "\n".join(filter(None, [title, text(record.get("narrative") or record.get("text")), *facts])),
        source=text(record.get("subtitle")),
        date=day(record.get("created_at")),
        title=title,
        type=text(record.get("type")),
        tags=_embedded(record, "concepts"),
        paths=_embedded(record, "files_modified") + _embedded(record, "files_read"),
    )


def _embedded(record: Record, name: str) -> list[str]:
    """A list that the worker keeps as JSON inside a string."""
    try:
        return texts(json.loads(record[name]) if isinstance(record.get(name), str) else record.get(name))
    except ValueError:
        return []
