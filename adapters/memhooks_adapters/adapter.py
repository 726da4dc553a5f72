"""What the built-in adapters share. Each one supplies its server's own calls."""

from __future__ import annotations

from abc import ABC, abstractmethod
from datetime import datetime

from memhooks_adapters import wording
from memhooks_adapters.base import BackendError, Memory, Request
from memhooks_adapters.web import Calls, Server

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any, ClassVar

ENOUGH = 3  # a narrowed search that finds fewer is repeated without its hints
MAX_LISTED = 100

_PREFERENCE = 1.15
_DAY = 86_400


class Adapter(ABC):
    """A Backend over HTTP. `config` is its table in the user's config, with the key itself under `key`."""

    FLOOR: ClassVar[float] = 0.3  # as a cosine: below this, common embedding models see no relation
    OPTIONS: ClassVar[Mapping[str, type | tuple[str, ...]]] = {}

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        self.key: str = config.get("key", "")
        self.floor: float = config.get("floor", self.FLOOR)
        self.server = self._server()

    def search(self, request: Request) -> list[Memory]:
        return self._search(self._calls(request), request)

    def preview(self, request: Request) -> list[str]:
        """The calls that `search` would make if none of them found anything. Nothing is sent."""
        transcript: list[str] = []
        self._search(self._calls(request, transcript), request)
        return transcript

    def get(self, id: str, request: Request) -> Memory | None:
        return self._get(self._calls(request), id, request)

    def around(self, id: str, request: Request) -> list[Memory]:
        """No server lists neighbours as such, so list ever wider spans of time until there are enough."""
        calls = self._calls(request)
        if not (centre := self._get(calls, id, request)) or not centre.date:
            return [centre] if centre else []
        start = datetime.fromisoformat(f"{centre.date}T00:00Z").timestamp()
        found = [centre]
        for days in (1, 30, 3650):
            span = request.replace(since=start - days * _DAY, until=start + (days + 1) * _DAY, limit=MAX_LISTED)
            listed = self._newest(calls, span)[::-1]
            position = next((index for index, memory in enumerate(listed) if memory.id == centre.id), None)
            if position is None:
                break
            found = listed[max(position - request.limit, 0) : position + request.limit + 1]
            if len(found) > 2 * request.limit:
                break
        return found

    def has_memories(self, request: Request) -> bool:
        return bool(self._newest(self._calls(request), request.replace(limit=1)))

    def close(self) -> None:
        self.server.close()

    @abstractmethod
    def _ranked(self, calls: Calls, request: Request) -> list[Memory]:
        """The relevant memories, best first."""

    @abstractmethod
    def _newest(self, calls: Calls, request: Request) -> list[Memory]:
        """The memories between `since` and `until`, newest first."""

    @abstractmethod
    def _get(self, calls: Calls, id: str, request: Request) -> Memory | None:
        """One memory, if it lies in the request's bank."""

    def _page(self, calls: Calls, request: Request) -> list[Memory]:
        """Where a server has no pages, a memory that is titled so, or that opens with the name, serves as one."""
        name = request.query.casefold()
        return [
            memory
            for memory in self._ranked(calls, request.replace(tags=(), entities=()))
            if name in (memory.title.casefold(), memory.source.casefold())
            or memory.text.casefold().lstrip("# ").startswith(name)
        ][:1]

    def _server(self) -> Server:
        if not self.config.get("url"):
            raise BackendError("its table in your config has no `url`")
        return Server(self.config["url"], self.key)

    def _headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def _calls(self, request: Request, transcript: list[str] | None = None) -> Calls:
        return Calls(self.server, self._headers(), request.timeout, transcript, in_hook=request.unasked)

    def _search(self, calls: Calls, request: Request) -> list[Memory]:
        if request.kind == "page":
            return self._page(calls, request)
        if query := wording.plain_query(request):  # some servers refuse one without a word
            return self._ranked(calls, request) if any(map(str.isalnum, query)) else []
        return [] if request.kind == "task" else self._newest(calls, request)


def narrow_then_wide(request: Request, ask: Callable[[str, bool], list[Memory]], *, has_filter: bool) -> list[Memory]:
    """Call `ask(query, filtered)` with the entities and the native filter, and without them if that finds too little.

    So tags and entities raise what they match, and never empty a recall. Memories that name a task's file come
    first: to an embedding, one path is much like another.
    """
    found = _ask_in_turn(request, ask, has_filter)
    if paths := wording.paths_of(request):
        return sorted(found, key=lambda memory: not wording.names_a_path(memory, paths))
    return found


def _ask_in_turn(request: Request, ask: Callable[[str, bool], list[Memory]], has_filter: bool) -> list[Memory]:
    plain, widest = wording.plain_query(request), wording.widest_query(request)
    sharp = wording.sharpened(plain, request.entities)
    narrow = ask(sharp, has_filter)
    if sharp != plain:  # the added names pull in their whole neighbourhood, so a hit must show why it is one
        signs = [*request.terms, *(name.casefold() for name in request.entities)]
        narrow = [memory for memory in narrow if wording.shared(signs, memory.text)]
    if len(narrow) >= min(ENOUGH, request.limit) or (sharp == widest and not has_filter):
        return narrow
    wide = ask(widest, False)
    if not narrow:
        return wide
    preferred = {memory.id for memory in narrow}
    both = merged(narrow, wide)
    if all(memory.score is not None for memory in both):
        both.sort(key=lambda memory: -(memory.score or 0) * (_PREFERENCE if memory.id in preferred else 1))
    return both


def merged(*lists: Sequence[Memory]) -> list[Memory]:
    """The lists one after another, with each id once."""
    first: dict[str, Memory] = {}
    for memories in lists:
        for memory in memories:
            first.setdefault(memory.id, memory)
    return [*first.values()]


def synthesised(text: str, source: str) -> list[Memory]:
    """A model's answer, marked so that nobody takes it for a stored memory."""
    status = "written just now by the backend's model"
    return [Memory("synthesis", text, source=source, type="synthesis", status=status)] if text.strip() else []
