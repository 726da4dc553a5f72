"""Which lines and characters of the frontmatter each value takes up. Line positions count from 0."""

import re
from collections.abc import Iterator

from memhooks.hookfile import cleaning, keys, nodes
from memhooks.hookfile.mending import mend
from memhooks.hookfile.nodes import Node
from memhooks.maintain.document import Document

_FLOW_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'(?=\s*[,:\]}#])|#[ \t][^\r\n]*|[][{},]|[^][{},\s]+""")


class Outline:
    def __init__(self, document: Document) -> None:
        span = document.frame.yaml
        self._lines = [""] * span.start + cleaning.without_private_lines(document.clean[span.start : span.stop])
        root = nodes.load(mend(self._lines))
        self.pairs = (root and root.pairs) or []
        self._starts = {node.line - 1 for node in _walk(root)} if root else set()

    def fields(self, key: str) -> list[tuple[Node, Node]]:
        """The name and value of each top-level field that is read as `key`."""
        return [(name, value) for name, value in self.pairs if keys.meant(name.text or "") == key]

    def span(self, first: Node, last: Node | None = None) -> range:
        """The lines from one node to the end of itself or another, less the comments on what follows."""
        start = first.line - 1
        own = max(start, *(node.line - 1 for node in _walk(last or first)))
        if start and self._lines[start - 1].strip() == "-":
            start -= 1
        stop = min((index for index in self._starts if index > own), default=len(self._lines))
        while stop - 1 > own and not _continues(self._lines[stop - 1], self._lines[start]):
            stop -= 1
        return range(start, stop)


def items_of(value: Node) -> list[Node]:
    """A lone value is a list of one."""
    return value.items if value.items is not None else [] if value.is_empty else [value]


def child(mapping: Node, key: str) -> Node | None:
    """The value of a key in a cue's or resource's mapping."""
    tables = keys.ENTRIES.values()
    found = (value for name, value in mapping.pairs or [] if key in (keys.meant(name.text or "", t) for t in tables))
    return next(found, None)


def text_in(item: Node) -> str:
    """The question or name of a list entry."""
    return ((child(item, "query") or child(item, "name") or item).text or "").strip()


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def bracketed_items(text: str, offset: int) -> list[tuple[int, int, int]]:
    """The start, end and depth of every item in the first `[...]` or `{...}` from `offset` on, nested ones too."""
    found = []
    item_starts: list[int | None] = []  # one for each open bracket
    end = offset
    for token in _FLOW_TOKEN.finditer(text, offset):
        if token[0].startswith(("# ", "#\t")):
            continue
        if item_starts and token[0] in (",", "]", "}"):
            if (start := item_starts.pop()) is not None:
                found.append((start, end, len(item_starts)))
            if token[0] == ",":
                item_starts.append(None)
            elif not item_starts:
                break
        elif item_starts and item_starts[-1] is None:
            item_starts[-1] = token.start()
        if token[0] in ("[", "{"):
            item_starts.append(None)
        end = token.end()
    return found


def _continues(line: str, first: str) -> bool:
    if line.lstrip().startswith("#"):
        return len(indent_of(line)) > len(indent_of(first))
    return line.strip() not in ("", "-")


def _walk(node: Node) -> Iterator[Node]:
    yield node
    for below in node.items or [each for pair in node.pairs or [] for each in pair]:
        yield from _walk(below)
