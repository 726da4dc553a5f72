"""JSON with comments: where each value stands, and edits between brackets, which suit YAML's flow style too."""

import json
import re
from typing import Any, NoReturn

from memhooks.install.documents.tree import DocumentError, Member, Node, line_at, line_end, line_start, newline_of

_MAX_DEPTH = 100
_FILLER = re.compile(r"(?:[ \t\r\n]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALARS = json.JSONDecoder()


def parse(text: str, *, trailing_commas: bool = False) -> Node | None:
    """The document's tree; None if it holds only space and comments."""
    reader = _Reader(text, trailing_commas)
    if not reader.peek():
        return None
    root = reader.value(depth=0)
    if reader.peek():
        reader.fail("text after the end of the JSON value")
    return root


def _skip_filler(text: str, position: int) -> int:
    """The position after any space and comments."""
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


class _Reader:
    def __init__(self, text: str, trailing_commas: bool) -> None:
        self._text = text
        self._trailing_commas = trailing_commas
        self._at = 0

    def peek(self) -> str:
        self._at = _skip_filler(self._text, self._at)
        return self._text[self._at : self._at + 1]

    def fail(self, cause: str) -> NoReturn:
        raise DocumentError(cause, line_at(self._text, min(self._at, len(self._text.rstrip()))))

    def value(self, depth: int) -> Node:
        if depth > _MAX_DEPTH:
            self.fail(f"nested deeper than the limit of {_MAX_DEPTH} levels")
        opener, start = self.peek(), self._at
        if opener == "{":
            members = self._members("}", depth)
            return Node({member.key: member.node.value for member in members}, start, self._at, members)
        if opener == "[":
            members = self._members("]", depth)
            return Node([member.node.value for member in members], start, self._at, members)
        try:
            value, self._at = _SCALARS.raw_decode(self._text, start)
        except ValueError:
            self.fail("a string is not closed or has a bad escape" if opener == '"' else "expected a JSON value")
        return Node(value, start, self._at)

    def _members(self, closer: str, depth: int) -> list[Member]:
        members: list[Member] = []
        self._at += 1
        while self.peek() != closer:
            start = self._at
            key = self._key(depth) if closer == "}" else len(members)
            members.append(Member(key, start, self.value(depth + 1)))
            if self.peek() == closer:
                break
            self._expect(",", f"expected `,` or `{closer}`")
            comma = self._at
            if self.peek() == closer and not self._trailing_commas:
                self._at = comma
                self.fail(f"a comma before `{closer}`")
        self._at += 1
        return members

    def _key(self, depth: int) -> str:
        if self.peek() != '"':
            self.fail("expected a key in double quotes")
        key: str = self.value(depth).value
        self._expect(":", "expected `:` after the key")
        return key

    def _expect(self, character: str, cause: str) -> None:
        if self.peek() != character:
            self.fail(cause)
        self._at += 1


def added(text: str, container: Node, key: str | None, value: Any) -> str:
    """The text with a last member in `container`, laid out as its neighbours are. A list takes no key."""
    label = "" if key is None else f"{json.dumps(key)}: "
    closer = container.end - 1
    at = len(text[:closer].rstrip())
    last = container.members[-1] if container.members else None
    has_comma = last is not None and text.startswith(",", _skip_filler(text, last.node.end))
    if last and "\n" not in text[container.start : container.members[0].start] + text[last.node.end : closer]:
        member = f" {label}{json.dumps(value, ensure_ascii=False)}"
    else:
        newline, outer, step = newline_of(text), _indent_at(text, container.start), _step(text)
        indent = _indent_at(text, last.start) if last and "\n" in text[container.start : last.start] else outer + step
        member = f"\n{label}{json.dumps(value, indent=step, ensure_ascii=False)}".replace("\n", newline + indent)
        if "\n" in text[at:closer]:
            at = line_end(text, at)
        elif not last:
            return text[:at] + member + newline + outer + text[closer:]
    if not last or has_comma:
        return text[:at] + member + "," * has_comma + text[at:]
    return f"{text[: last.node.end]},{text[last.node.end : at]}{member}{text[at:]}"


def removed(text: str, container: Node, member: Member) -> str:
    """The text without `member`, its comma, and its line if it had that to itself."""
    start, end = member.start, member.node.end
    index = container.members.index(member)
    comma = _skip_filler(text, end)
    if not text.startswith(",", comma) and index:
        comma = _skip_filler(text, container.members[index - 1].node.end)
    if text.startswith(",", comma):
        text = text[:comma] + text[comma + 1 :]
        start, end = (start - 1, end - 1) if comma < start else (start, end)
    if text[line_start(text, start) : start].strip():
        start = len(text[:start].rstrip(" "))
    elif not text[end : line_end(text, end)].strip():
        start, end = line_end(text, line_start(text, start) - 1), line_end(text, end)
    return text[:start] + text[end:]


def _indent_at(text: str, position: int) -> str:
    line = text[line_start(text, position) : position + 1]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "
