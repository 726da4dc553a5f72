"""YAML: where each value stands, and edits in an indented block."""

import re
from typing import Any

import yaml

from memhooks.install.documents.tree import DocumentError, Member, Node, line_at, line_end, line_start, newline_of


def parse(text: str) -> Node | None:
    """The document's tree; None if it holds only space and comments."""
    try:
        value, root = yaml.safe_load(text), yaml.compose(text, _Composer)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise DocumentError(error.problem or "not valid YAML", mark.line + 1 if mark else 1) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise DocumentError(str(error).partition("\n")[0], line_at(text, getattr(error, "position", 0))) from None
    return None if root is None or value is None else _node(text, root, value)


class _Composer(yaml.SafeLoader):
    """Leaves an alias as a scalar where it stands, instead of the node that it points to."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("alias", alias.anchor, alias.start_mark, alias.end_mark)


def _node(text: str, node: yaml.Node, value: Any) -> Node:
    members = []
    if isinstance(node, yaml.MappingNode):
        for key, child in node.value:
            inner = value.get(key.value) if isinstance(value, dict) and isinstance(key.value, str) else None
            members.append(Member(key.value, key.start_mark.index, _node(text, child, inner)))
    elif isinstance(node, yaml.SequenceNode):
        for index, child in enumerate(node.value):
            inner = value[index] if isinstance(value, list) and index < len(value) else None
            members.append(Member(index, child.start_mark.index, _node(text, child, inner)))
    is_block = isinstance(node, yaml.CollectionNode) and not node.flow_style
    # A block's own end lies after the blank lines and comments that follow it.
    end = members[-1].node.end if is_block else len(text[: node.end_mark.index].rstrip())
    return Node(value, min(node.start_mark.index, end), end, members, is_block)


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
