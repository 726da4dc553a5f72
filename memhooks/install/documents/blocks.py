"""Adding and removing a member of an indented YAML block."""

import re
from typing import Any

import yaml

from memhooks.install.documents.tree import Member, Node, line_end, line_start, newline_of


def added(text: str, container: Node, key: str | None, value: Any) -> str:
    """The text with a last member in `container`. A list takes no key."""
    start = _start_of(text, container.members[-1])
    return _with_lines(text, container.end, start - line_start(text, start), [value] if key is None else {key: value})


def filled(text: str, member: Member, value: Any) -> str:
    """The text with `value` in place of the member's empty one: nothing, `null`, `{}` or `[]`."""
    start = len(text[: member.node.start].rstrip(" "))
    indent = member.start - line_start(text, member.start) + 2
    return _with_lines(text[:start] + text[member.node.end :], start, indent, value)


def removed(text: str, member: Member) -> str:
    start, end = line_start(text, _start_of(text, member)), line_end(text, member.node.end)
    if start:
        return text[: line_end(text, start - 1)] + text[end:]
    return text[end:].removeprefix("\r").removeprefix("\n")


def rendered(value: Any) -> str:
    return yaml.dump(value, Dumper=_IndentedLists, sort_keys=False, allow_unicode=True, width=1 << 20).rstrip("\n")


class _IndentedLists(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _with_lines(text: str, after: int, indent: int, value: Any) -> str:
    at = line_end(text, after)
    return text[:at] + f"\n{rendered(value)}".replace("\n", newline_of(text) + " " * indent) + text[at:]


def _start_of(text: str, member: Member) -> int:
    """Where a member's key stands, or in a list its dash, which may be on an earlier line than the value."""
    if not isinstance(member.key, int):
        return member.start
    return [dash.end() - 1 for dash in re.finditer(r"^[ \t]*-(?=\s)", text[: member.start], re.MULTILINE)][-1]
