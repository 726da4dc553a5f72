"""Where each value of a JSON or YAML document stands in its text."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

Place = tuple[str | int, ...]  # keys and indexes, from the top of the document


class DocumentError(Exception):
    """The text cannot be read, or cannot be edited safely. The caller adds the file's name."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line


@dataclass
class Node:
    value: Any
    start: int
    end: int
    members: list[Member] = field(default_factory=list)
    is_block: bool = False  # laid out by indentation, as in YAML, and not between brackets

    def member(self, key: str | int) -> Member | None:
        """Of a repeated key, the last: the one that parsers keep."""
        return next((member for member in reversed(self.members) if member.key == key), None)


@dataclass
class Member:
    key: str | int
    start: int  # of its key, or of its value in a list
    node: Node


def line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1


def line_end(text: str, position: int) -> int:
    """Where the line's `\\n` or `\\r\\n` begins."""
    end = text.find("\n", position)
    return len(text) if end < 0 else end - text.startswith("\r", max(end - 1, 0))


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"
