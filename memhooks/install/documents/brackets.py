"""Adding and removing a member between brackets: all of JSON, and YAML's flow style."""

import json
import re
from typing import Any

from memhooks.install.documents.jsonc import skip_filler
from memhooks.install.documents.tree import Member, Node, line_end, line_start, newline_of


def added(text: str, container: Node, key: str | None, value: Any) -> str:
    """The text with a last member in `container`, laid out as its neighbours are. A list takes no key."""
    label = "" if key is None else f"{json.dumps(key)}: "
    closer = container.end - 1
    at = len(text[:closer].rstrip())
    last = container.members[-1] if container.members else None
    has_comma = last is not None and text.startswith(",", skip_filler(text, last.node.end))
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
    comma = skip_filler(text, end)
    if not text.startswith(",", comma) and index:
        comma = skip_filler(text, container.members[index - 1].node.end)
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
