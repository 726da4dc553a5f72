"""A settings document that takes small edits. Each is checked by reading the result back."""

import copy
import json
from collections.abc import Callable
from typing import Any

from memhooks.install.documents import jsonc, yaml_tree
from memhooks.install.documents.tree import DocumentError, Member, Node, Place, line_at, line_end, newline_of

Parser = Callable[[str], Node | None]


class Document:
    def __init__(self, text: str, parse: Parser) -> None:
        self.text = text
        self._parse = parse
        self._root = parse(text)
        if self._root and not isinstance(self._root.value, dict):
            raise DocumentError("expected settings as keys and values", line_at(text, self._root.start))

    def get(self, *place: str | int) -> Any:
        """The value at a place; None if there is none."""
        value = self._root.value if self._root else {}
        for key in place:
            try:
                value = value[key]
            except (KeyError, IndexError, TypeError):
                return None
        return value

    def add(self, place: Place, key: str | None, value: Any) -> None:
        """Put `value` under `key` in the mapping at `place`, or with no key at the end of the list there."""
        trail = self._trail(place)
        holder = trail[-1].node if trail else self._root
        for missing in reversed(place[len(trail) :]):
            key, value = str(missing), [value] if key is None else {key: value}
        whole = [value] if key is None else {key: value}
        if holder is None:
            self._become(self._first_entry(whole), whole, 0)
            return
        if holder.value is not None and type(holder.value) is not type(whole):
            kind = "a list" if key is None else "keys and values"
            raise DocumentError(f"expected {kind} under `{trail[-1].key}`", line_at(self.text, holder.start))
        expected = copy.deepcopy(self.get())
        if trail:
            _inside(expected, place[: len(trail) - 1])[trail[-1].key] = _extended(holder.value, whole)
        else:
            expected.update(whole)
        self._become(self._added(trail, holder, key, value), expected, holder.start)

    def remove(self, place: Place) -> None:
        """Take out the member at `place`, and each container that this leaves with nothing in it, even a comment."""
        trail = self._trail(place)
        assert self._root
        holders = [self._root, *(member.node for member in trail)]
        if len(trail) < len(place):
            raise self._too_intricate(holders[-1].start)
        depth = len(trail) - 1
        while depth and self._holds_only(trail[depth - 1].start, holders[depth], trail[depth]):
            depth -= 1
        holder, member = holders[depth], trail[depth]
        expected = copy.deepcopy(self.get())
        del _inside(expected, place[:depth])[member.key]
        if depth and holder.is_block and len(holder.members) == 1:
            _inside(expected, place[: depth - 1])[place[depth - 1]] = None
        text = yaml_tree.removed(self.text, member) if holder.is_block else jsonc.removed(self.text, holder, member)
        self._become(text, expected, member.start)

    def _trail(self, place: Place) -> list[Member]:
        """The members on the way to a place, as far as they exist."""
        trail: list[Member] = []
        node = self._root
        for key in place:
            if not node or not (member := node.member(key)):
                break
            trail.append(member)
            node = member.node
        return trail

    def _first_entry(self, whole: Any) -> str:
        body = yaml_tree.rendered(whole) if self._parse is yaml_tree.parse else json.dumps(whole, indent=2)
        gap = "\n" if self.text and not self.text.endswith("\n") else ""
        return self.text + f"{gap}{body}\n".replace("\n", newline_of(self.text))

    def _added(self, trail: list[Member], holder: Node, key: str | None, value: Any) -> str:
        if holder.is_block:
            return yaml_tree.added(self.text, holder, key, value)
        whole = [value] if key is None else {key: value}
        outer = trail[-2].node if len(trail) > 1 else self._root
        if trail and not holder.value and outer and outer.is_block:
            return yaml_tree.filled(self.text, trail[-1], whole)
        if holder.value is None:
            return self.text[: holder.start] + json.dumps(whole) + self.text[holder.end :]
        return jsonc.added(self.text, holder, key, value)

    def _holds_only(self, start: int, holder: Node, member: Member) -> bool:
        end = max(holder.end, line_end(self.text, holder.end)) if holder.is_block else holder.end
        around = self.text[start : member.start] + self.text[member.node.end : end]
        return len(holder.members) == 1 and not any(mark in around for mark in ("#", "//", "/*"))

    def _become(self, text: str, expected: Any, position: int) -> None:
        try:
            root = self._parse(text)
        except DocumentError:
            raise self._too_intricate(position) from None
        if repr(root.value if root else {}) != repr(expected):  # repr, since NaN differs from itself
            raise self._too_intricate(position)
        self.text, self._root = text, root

    def _too_intricate(self, position: int) -> DocumentError:
        cause = "cannot edit this without changing other settings; write it out plainly, with no alias or repeated key"
        return DocumentError(cause, line_at(self.text, position))


def _inside(value: Any, place: Place) -> Any:
    for key in place:
        value = value[key]
    return value


def _extended(container: Any, more: Any) -> Any:
    return [*(container or []), *more] if isinstance(more, list) else {**(container or {}), **more}
