"""YAML as a tree in which scalars stay as typed, keys may repeat and every value knows its line."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import yaml
from frontmatter.default_handlers import SafeLoader, YAMLHandler

from memhooks.hookfile.problems import UnreadableError, quoted

MAX_DEPTH = 32
MAX_VALUES = 20_000
MAX_CHARACTERS = 1024 * 1024


@dataclass
class Node:
    """A scalar has `text`, a sequence `items` and a mapping `pairs`."""

    line: int
    text: str | None = None
    items: list[Node] | None = None
    pairs: list[tuple[Node, Node]] | None = None
    is_plain: bool = False  # written without quotes, so it may be a number, boolean or null
    weight: tuple[int, int, int] = field(default=(0, 0, 0), repr=False)  # levels, values and characters

    @property
    def is_empty(self) -> bool:
        return self.text is not None and (not self.text.strip() or (self.is_plain and self.text in ("~", "null")))


def load(text: str) -> Node | None:
    """The one document in `text`, or None if there is none. Raises UnreadableError."""
    try:
        node: Node | None = YAMLHandler().load(text, Loader=_Loader)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error) from None
    except (yaml.YAMLError, UnicodeError):
        raise UnreadableError(1, "syntax", "the frontmatter is not text", "save the file as UTF-8") from None
    return node


def is_inline_value(text: str) -> bool:
    """Whether YAML takes all of `text` as one quoted string or one bracketed collection."""
    depth = 0
    try:
        for event in yaml.parse(text, Loader=SafeLoader):
            if isinstance(event, yaml.CollectionStartEvent) and not (depth or event.flow_style):
                return False
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                break  # `load` names the limit
    except yaml.YAMLError:
        return False
    return True


def from_data(value: Any, line: int, depth: int = 0) -> Node:
    """The tree for decoded JSON that stands at `line`."""
    if depth > MAX_DEPTH:
        raise _too_deep(line)
    if isinstance(value, list):
        return Node(line, items=[from_data(item, line, depth + 1) for item in value])
    if isinstance(value, dict):
        return Node(line, pairs=[(Node(line, key), from_data(item, line, depth + 1)) for key, item in value.items()])
    if isinstance(value, str):
        return Node(line, value)
    return Node(line, "" if value is None else str(value), is_plain=True)


def too_many(line: int) -> UnreadableError:
    cause = f"past the limit of {MAX_VALUES:,} values or 1 MiB of text, with aliases expanded"
    return UnreadableError(line, "limit", cause, "use fewer entries and aliases")


class _Loader(SafeLoader):  # type: ignore[misc, valid-type]
    """Builds from the parser's events, so that a limit stops the work before it is done."""

    def get_single_data(self) -> Node | None:
        self._anchors: dict[str, Node] = {}
        self._values = self._characters = 0
        self.get_event()
        if isinstance(self.get_event(), yaml.StreamEndEvent):
            return None
        node = self._node(0)
        self.get_event()
        if not isinstance(event := self.get_event(), yaml.StreamEndEvent):
            raise UnreadableError(event.start_mark.line + 1, "syntax", "a second YAML document", "remove the divider")
        return node

    def _node(self, depth: int) -> Node:
        event = self.get_event()
        line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"{quoted(f'*{event.anchor}')} names no YAML anchor"
                raise UnreadableError(line, "syntax", cause, "put the value in quotes")
            node = self._anchors[event.anchor]
            self._spend(line, depth, *node.weight)
            return node
        if isinstance(event, yaml.ScalarEvent):
            is_plain = event.tag.endswith((":int", ":float", ":bool", ":null")) if event.tag else not event.style
            node = Node(line, event.value, is_plain=is_plain, weight=(0, 1, len(event.value)))
            self._spend(line, depth, *node.weight)
        else:
            node = self._collection(line, depth, is_mapping=isinstance(event, yaml.MappingStartEvent))
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, line: int, depth: int, is_mapping: bool) -> Node:
        values, characters = self._values, self._characters
        self._spend(line, depth, 1, 1, 0)
        children = []
        while not isinstance(self.peek_event(), yaml.CollectionEndEvent):
            children.append(self._node(depth + 1))
        self.get_event()
        levels = 1 + max((child.weight[0] for child in children), default=0)
        weight = (levels, self._values - values, self._characters - characters)
        if is_mapping:
            return Node(line, pairs=_with_merges(list(zip(children[::2], children[1::2], strict=True))), weight=weight)
        return Node(line, items=children, weight=weight)

    def _spend(self, line: int, depth: int, levels: int, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if depth + levels > MAX_DEPTH:
            raise _too_deep(line)
        if self._values > MAX_VALUES or self._characters > MAX_CHARACTERS:
            raise too_many(line)


def _with_merges(pairs: list[tuple[Node, Node]]) -> list[tuple[Node, Node]]:
    """YAML's `<<` key: other mappings' pairs, unless this one has the key itself."""
    own = [(key, value) for key, value in pairs if key.text != "<<"]
    seen = {key.text for key, _ in own}
    for merged in (value for key, value in pairs if key.text == "<<"):
        for mapping in merged.items or [merged]:
            own += [(key, value) for key, value in mapping.pairs or [] if key.text not in seen]
            seen.update(key.text for key, _ in mapping.pairs or [])
    return own


def _too_deep(line: int) -> UnreadableError:
    return UnreadableError(line, "limit", f"nested past the limit of {MAX_DEPTH} levels", "flatten it")


def _syntax_error(error: yaml.MarkedYAMLError) -> UnreadableError:
    context = error.context or ""
    is_unclosed = "flow" in context or "quoted" in context
    mark = error.context_mark if is_unclosed or "simple key" in context else error.problem_mark
    fix = "close the bracket or quote" if is_unclosed else "check the indentation, and put the value in quotes"
    line = mark.line + 1 if mark else 1
    if "nesting" in (error.problem or ""):  # libyaml reads ahead, and can meet its own limit before ours
        return _too_deep(line)
    return UnreadableError(line, "syntax", f"not valid YAML ({error.problem})", fix)
