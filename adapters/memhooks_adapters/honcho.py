"""Honcho: a peer's conclusions, and the messages of a workspace, which is the bank.

Its SDK is not used, because that gets-or-creates the workspace before every read.
"""

from __future__ import annotations

from memhooks_adapters import wording
from memhooks_adapters.adapter import ENOUGH, MAX_LISTED, Adapter, narrow_then_wide, synthesised
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.replies import at, day, moment, records, text, texts
from memhooks_adapters.web import Calls, segment, unless_missing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any, ClassVar

    from memhooks_adapters.replies import Record


class Honcho(Adapter):
    OPTIONS: ClassVar[Mapping[str, type | tuple[str, ...]]] = {
        "messages": bool,
        "reasoning_level": ("minimal", "low", "medium", "high", "max"),
    }

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__({**config, "url": config.get("url", "").rstrip("/").removesuffix("/v3")})
        self._peer = text(config.get("peer"))
        self._observer = text(config.get("observer")) or self._peer

    def has_memories(self, request: Request) -> bool:
        """Searches do not check the workspace, but no message or conclusion exists without a peer."""
        return self._has_peer(self._calls(request), request, self._peer)

    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        hinted = request.replace(entities=[*request.entities, *request.tags])  # Honcho has no tags
        found = narrow_then_wide(hinted, lambda query, _: self._find(calls, query, request), has_filter=False)
        return (self._chat(calls, request) if request.synthesis and self._peer else []) + found

    def _find(self, calls: Calls, query: str, request: Request) -> list[Memory]:
        limit = min(request.limit, MAX_LISTED)
        found = []
        if self._peer:
            body = {
                "query": query,
                "top_k": limit,
                "distance": round(1 - self.floor, 3),
                "filters": self._pair(request),
            }
            found = [*map(_memory, records(calls.post(f"{_workspace(request)}/conclusions/query", body)))]
        if len(found) < ENOUGH and request.options.get("messages", True):
            body = {"query": query, "filters": _dates(request) or None, "limit": limit}
            messages = map(_memory, records(calls.post(f"{_workspace(request)}/search", body)))
            # This search has neither a score nor a floor: it returns the nearest messages, however far.
            found += [message for message in messages if wording.is_on_subject(request, message.text)]
        return found

    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        return self._conclusions(calls, request, self._pair(request))

    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        session, _, message = id.partition("/")
        if not message:  # only newer servers have a route for one conclusion
            found = unless_missing(lambda: self._conclusions(calls, request, self._pair(request) | {"id": id}))
            return next((memory for memory in found or () if memory.id == id), None)
        sessions = f"{_workspace(request)}/sessions"
        record = unless_missing(lambda: calls.get(f"{sessions}/{segment(session)}/messages/{segment(message)}"))
        return _memory(record) if isinstance(record, dict) else None

    def _conclusions(self, calls: Calls, request: Request, filters: Record) -> list[Memory]:
        path, size = f"{_workspace(request)}/conclusions/list", min(request.limit, MAX_LISTED)
        return [*map(_memory, records(calls.post(path, {"filters": filters or None}, page=1, size=size), "items"))]

    def _chat(self, calls: Calls, request: Request) -> list[Memory]:
        """Chat would create a peer that is missing, so look first."""
        known = all(self._has_peer(calls, request, peer) for peer in {self._peer, self._observer})
        if not known and calls.transcript is None:
            return []
        body = {
            "query": request.query,
            "stream": False,
            "target": None if self._peer == self._observer else self._peer,
            "reasoning_level": request.options.get("reasoning_level"),
        }
        reply = calls.post(f"{_workspace(request)}/peers/{segment(self._observer)}/chat", body)
        return synthesised(text(at(reply, "content")), f"chat with {self._observer}")

    def _has_peer(self, calls: Calls, request: Request, peer: str) -> bool:
        """With no name, whether there is any."""
        body = {"filters": {"id": peer} if peer else None}
        peers = records(calls.post(f"{_workspace(request)}/peers/list", body, page=1, size=1), "items")
        return any(peer in ("", record.get("id")) for record in peers)

    def _pair(self, request: Request) -> Record:
        return ({"observer_id": self._observer, "observed_id": self._peer} if self._peer else {}) | _dates(request)


def _workspace(request: Request) -> str:
    name = request.bank or ""
    if not (name.isascii() and name.replace("_", "a").replace("-", "a").isalnum()):
        raise BackendError(f"a Honcho workspace is named with letters, digits, `_` and `-`, not `{name}`")
    return f"/v3/workspaces/{name}"


def _dates(request: Request) -> Record:
    bounds = {name: moment(value) for name, value in (("gte", request.since), ("lte", request.until)) if value}
    return {"created_at": bounds} if bounds else {}


def _memory(record: Record) -> Memory:
    id, content, date = text(record.get("id")), text(record.get("content")), day(record.get("created_at"))
    if "peer_id" not in record:
        source = f"conclusion about {text(record.get('observed_id'))}"
        return Memory(id, content, source=source, date=date, type="conclusion")
    source, tags = f"message of {text(record['peer_id'])}", texts(at(record, "metadata.tags"))
    return Memory(
        f"{text(record.get('session_id'))}/{id}", content, source=source, date=date, type="message", tags=tags
    )
