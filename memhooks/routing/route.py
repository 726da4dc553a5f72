"""A merged chain of hook files, in which every item remembers the file it came from."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any


class Item:
    """An entity, resource, tag, exclude, page, anchor or body. `value` is as written; `text` is its name or words."""

    __slots__ = ("source", "text", "value")

    def __init__(self, text: str, source: str, value: Any = None) -> None:
        self.text = text
        self.source = source
        self.value = text if value is None else value

    def __repr__(self) -> str:
        return f"Item({self.text!r}, {self.source!r})"


class Cue(Item):
    """One question to recall, with the route's lists and options already merged into its own."""

    __slots__ = ("backends", "entities", "exclude", "priority", "resources", "roles", "tags")

    def __init__(
        self,
        text: str,
        source: str,
        value: Any = None,
        *,
        priority: float | None = None,
        roles: Sequence[str] = (),
        entities: Sequence[str] = (),
        resources: Sequence[str] = (),
        tags: Sequence[str] = (),
        exclude: Sequence[str] = (),
        backends: dict[str, dict[str, Any]] | None = None,
    ) -> None:
        super().__init__(text, source, value)
        self.priority = priority
        self.roles = tuple(roles)
        self.entities = tuple(entities)
        self.resources = tuple(resources)
        self.tags = tuple(tags)
        self.exclude = tuple(exclude)  # the route's, less any from a file above that this cue names
        self.backends = backends or {}


class Route:
    """What to recall at one path. Paths are root-relative with `/`, and lists run from the root down."""

    def __init__(self, root: str, target: str) -> None:
        self.root = root
        self.target = target
        self.has_hook_file = False  # also true where every file is broken, cut off or not allowed
        self.sources: list[str] = []  # the files in force
        self.withheld: list[str] = []  # files of a sensitivity not allowed: their `exclude` filters, but is never shown
        self.cues: list[Cue] = []  # those for the active roles
        self.omitted: list[tuple[Cue, str]] = []  # the cues left out, each with the reason
        self.entities: list[Item] = []
        self.resources: list[Item] = []
        self.tags: list[Item] = []
        self.exclude: list[Item] = []
        self.knowledge_pages: list[Item] = []
        self.anchors: list[Item] = []
        self.guidance: list[Item] = []
        self.bank: str | None = None
        self.scope: str | None = None
        self.sensitivity: str | None = None
        self.anchor_mode: str | None = None  # the `anchors:` scalar
        self.backends: dict[str, dict[str, Any]] = {}  # options by backend name or kind
        self.origins: dict[str, str] = {}  # the file behind each scalar and backend option
        self.warnings: list[str] = []
