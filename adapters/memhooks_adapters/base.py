"""What a backend is asked, what it answers, and the Protocol between them.

Hooks import this module, so it imports nothing slow: not even `typing`, until a type checker looks.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any, Literal, Protocol, TypeAlias

    Kind: TypeAlias = Literal["cue", "task", "page", "recent", "search", "failure", "standing"]
else:
    Protocol = object


class BackendError(Exception):
    """The backend could not be asked. The text names the cause and never holds a key."""


class Request:
    """One question to one backend. All text in it is already free of private spans and credentials.

    | kind | `query` | wanted |
    |---|---|---|
    | cue | a hook file's question | its answers; `prompt` and `paths` only sharpen it |
    | task | the prompt, or empty | what bears on that work in `paths` |
    | page | one `knowledge_pages` name | that page, or nothing |
    | recent | empty | the newest memories after `since` |
    | search | what the user typed | everything that matches, in `paths` and the dates if given |
    | failure | a failed command's output | what fixed it before; only the built-in backend is asked |
    | standing | empty | the rules that hold everywhere; likewise |
    """

    __slots__ = (
        "anchors",
        "bank",
        "conversation",
        "entities",
        "exclude",
        "forgotten",
        "kind",
        "limit",
        "options",
        "paths",
        "prompt",
        "query",
        "since",
        "synthesis",
        "tags",
        "terms",
        "timeout",
        "unasked",
        "until",
    )

    def __init__(
        self,
        query: str = "",
        *,
        kind: Kind = "search",
        terms: Sequence[str] = (),
        prompt: str = "",
        paths: Mapping[str, Sequence[tuple[int, int]]] | None = None,
        anchors: Sequence[str] = (),
        entities: Sequence[str] = (),
        tags: Sequence[str] = (),
        exclude: Sequence[str] = (),
        bank: str | None = None,
        since: float | None = None,
        until: float | None = None,
        limit: int = 10,
        options: Mapping[str, Any] | None = None,
        synthesis: bool = False,
        unasked: bool = False,
        timeout: float = 10.0,
        conversation: str = "",
        forgotten: float = 0,
    ) -> None:
        self.query = query
        self.kind = kind
        self.terms = tuple(terms)  # the words of `query` that carry its subject, for a server that matches words
        self.prompt = prompt
        self.paths = dict(paths or {})  # root-relative path: its line ranges, if known
        self.anchors = tuple(anchors)  # paths worked on lately: a hint, weaker than `paths`
        self.entities = tuple(entities)
        self.tags = tuple(tags)
        self.exclude = tuple(exclude)
        self.bank = bank  # the hook file's pick until it is checked; a backend only ever sees an allowed one
        self.since = since  # seconds since the epoch
        self.until = until
        self.limit = limit
        self.options = dict(options or {})  # from a hook file, so untrusted: never an address, key or scope
        self.synthesis = synthesis  # the backend may call its model
        self.unasked = unasked  # a hook is asking, not a person: prefer silence to a weak match
        self.timeout = timeout  # seconds left for everything that this request needs
        self.conversation = conversation  # the id of the one that asks; only the built-in backend is told
        self.forgotten = forgotten  # the time up to which the agent no longer has that conversation's turns

    def replace(self, **changes: Any) -> Request:
        """A copy with some fields changed."""
        return Request(**{name: getattr(self, name) for name in self.__slots__} | changes)

    def __repr__(self) -> str:
        return f"Request({self.query!r}, kind={self.kind!r})"


class Memory:
    """One thing remembered, verbatim."""

    __slots__ = ("backend", "date", "id", "paths", "score", "source", "status", "tags", "text", "title", "type", "why")

    def __init__(
        self,
        id: str,
        text: str,
        *,
        backend: str = "",
        source: str = "",
        date: str | None = None,
        score: float | None = None,
        why: str = "",
        title: str = "",
        type: str = "",
        tags: Sequence[str] = (),
        paths: Sequence[str] = (),
        status: str = "",
    ) -> None:
        self.id = id
        self.text = text
        self.backend = backend  # its name in the user's config
        self.source = source  # where a person would find it
        self.date = date  # YYYY-MM-DD
        self.score = score  # 0 to 1, comparable only within its backend
        self.why = why  # the cue, path or lines that found it
        self.title = title
        self.type = type
        self.tags = tuple(tags)
        self.paths = tuple(paths)
        self.status = status  # empty while current; otherwise such as "reverted by 1a2b3c4d"

    def fields(self) -> dict[str, Any]:
        """Plain data, from which `Memory(**fields)` makes a copy."""
        return {name: getattr(self, name) for name in self.__slots__}

    def __repr__(self) -> str:
        return f"Memory({self.id!r}, {self.text[:40]!r})"


class Backend(Protocol):
    """A memory system. It is called from several threads at once, and never writes.

    More methods are optional: `get(id, request)` returns one Memory or None; `around(id, request)` returns up to
    `request.limit` neighbours on each side with the memory itself, oldest first; `has_memories(request)` says whether
    the bank holds any; `close()` ends its use. `OPTIONS` maps each option that a hook file may set to its type or its
    choices.
    """

    def search(self, request: Request) -> Sequence[Memory]:
        """The relevant memories, best first. Raises BackendError if it could not ask."""
