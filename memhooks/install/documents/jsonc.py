"""Reading JSON that may hold comments, and keeping the position of each value."""

import json
import re
from typing import NoReturn

from memhooks.install.documents.tree import DocumentError, Member, Node, line_at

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


def skip_filler(text: str, position: int) -> int:
    """The position after any space and comments."""
    filler = _FILLER.match(text, position)
    return filler.end() if filler else position


class _Reader:
    def __init__(self, text: str, trailing_commas: bool) -> None:
        self._text = text
        self._trailing_commas = trailing_commas
        self._at = 0

    def peek(self) -> str:
        self._at = skip_filler(self._text, self._at)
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
