"""A hook file as lines that encode back to the very same bytes."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, decode_exactly
from memhooks.hookfile import layout, model, repair
from memhooks.hookfile.layout import indent_of
from memhooks.hookfile.nodes import Node
from memhooks.hookfile.parse import HookFile, parse

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_FLOW_TOKEN = re.compile(r""""(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'(?=\s*[,:\]}#])|#[ \t][^\r\n]*|[][{},]|[^][{},\s]+""")


@dataclass(frozen=True)
class Document:
    """A change gives a new document. `source` is the root-relative name, and `mark` the byte order mark."""

    source: str
    text: str
    mark: bytes = b""
    encoding: str = "utf-8"

    @classmethod
    def read(cls, data: bytes, source: str) -> "Document":
        """Refuses a file that cannot be parsed, or not be written back as it is."""
        if (file := parse(data, source)).is_broken:
            raise MemHooksError(f"{source}:{file.problems[0]}")
        try:
            mark, text, encoding = decode_exactly(data)
        except MemHooksError as error:
            raise MemHooksError(f"{source}: {error}") from None
        return cls(source, text, mark, encoding)

    @cached_property
    def data(self) -> bytes:
        try:
            return self.mark + self.text.encode(self.encoding, "surrogateescape")
        except UnicodeError:  # a splice that this encoding cannot hold, which `first_that_reads` turns down
            return self.mark + self.text.encode(self.encoding, "replace")

    @cached_property
    def file(self) -> HookFile:
        return parse(self.data, self.source)

    @cached_property
    def lines(self) -> list[str]:
        """Each with its end."""
        return _LINE.findall(self.text)

    @cached_property
    def clean(self) -> list[str]:
        """The same lines as the parser sees them."""
        return layout.clean_lines(decode(self.data))[: len(self.lines)]

    @cached_property
    def frame(self) -> layout.Frame:
        return layout.frame(self.clean)

    @cached_property
    def root(self) -> Node:
        return repair.load(self._yaml) or Node(0)

    @cached_property
    def _yaml(self) -> list[str]:
        return layout.yaml_lines(self.clean, self.frame)

    def fields(self, key: str) -> list[tuple[Node, Node]]:
        """The name and value of each top-level field that is read as `key`."""
        return [(name, value) for name, value in self.root.pairs or [] if model.meant(name.text or "") == key]

    def span(self, first: Node, last: Node | None = None) -> range:
        """The lines from one node to the end of itself or another, less the comments on what follows."""
        start = first.line - 1
        own = max(start, *(node.line - 1 for node in _walk(last or first)))
        if start and self._yaml[start - 1].strip() == "-":
            start -= 1
        stop = min((node.line - 1 for node in _walk(self.root) if node.line - 1 > own), default=len(self._yaml))
        while stop - 1 > own and not _continues(self._yaml[stop - 1], self._yaml[start]):
            stop -= 1
        return range(start, stop)

    def blocks(self, kind: str) -> list[layout.Block]:
        return [block for block in layout.blocks(self.clean, self.frame.body) if block.kind == kind]

    def entries(self, key: str) -> list[Any]:
        return list(self.file.fields.get(key, []))

    def inline(self, value: Any) -> str:
        """A value on one line. Text always goes in double quotes, which every YAML reader takes as typed."""
        return "".join(map(self._escaped, json.dumps(value, ensure_ascii=False)))

    def bullet(self, entry: Any) -> list[str]:
        """An entry of a block list, without indent."""
        if not isinstance(entry, dict):
            return [f"- {self.inline(entry)}"]
        first, *rest = (f"{key}: {self.inline(value)}" for key, value in entry.items())
        return [f"- {first}", *(f"  {line}" for line in rest)]

    def offset(self, index: int) -> int:
        """Where a line starts in `text`."""
        return sum(map(len, self.lines[:index]))

    def with_lines(self, start: int, stop: int, new: Sequence[str] = ()) -> "Document":
        """With `new` in the place of `lines[start:stop]`, each ending as the line above does."""
        before = "".join(self.lines[:start])
        newline = self._newline(start)
        if new and before and not before.endswith(("\n", "\r")):
            before += newline
        return replace(self, text=before + "".join(line + newline for line in new) + "".join(self.lines[stop:]))

    def with_text(self, start: int, stop: int, new: str = "") -> "Document":
        return replace(self, text=self.text[:start] + new + self.text[stop:])

    def first_that_reads(self, attempts: Iterable["Document"], **changes: Any) -> "Document | None":
        """The first attempt that reads as this file with these `changes` to it, and has no new problem.

        People type these files in many shapes, so no splice is trusted until the parser agrees with it.
        """
        meaning, problems = _meaning(replace(self.file, **changes)), _problems(self.file)
        sound = (each for each in attempts if _meaning(each.file) == meaning and _problems(each.file) <= problems)
        return next(sound, None)

    def _escaped(self, character: str) -> str:
        if character.isprintable() and character.encode(self.encoding, "ignore"):
            return character
        code = ord(character)
        return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"

    def _newline(self, index: int) -> str:
        nearby = (*reversed(self.lines[max(index - 2, 0) : index]), *self.lines[:1])
        return next(filter(None, (line[len(line.rstrip("\r\n")) :] for line in nearby)), "\n")


def _meaning(file: HookFile) -> tuple[object, ...]:
    fields = {
        key: sorted(json.dumps(entry, sort_keys=True) for entry in value) if isinstance(value, list) else value
        for key, value in file.fields.items()
        if value != []
    }
    return file.is_broken, fields, file.guidance, sorted(file.anchors)


def _problems(file: HookFile) -> Counter[str]:
    return Counter(problem.code for problem in file.problems)


def items_of(value: Node) -> list[Node]:
    """A lone value is a list of one."""
    return value.items if value.items is not None else [] if value.is_empty else [value]


def child(mapping: Node, key: str) -> Node | None:
    """The value of a key in a cue's or resource's mapping."""
    tables = model.ENTRIES.values()
    found = (value for name, value in mapping.pairs or [] if key in (model.meant(name.text or "", t) for t in tables))
    return next(found, None)


def text_in(item: Node) -> str:
    """The question or name of a list entry."""
    return ((child(item, "query") or child(item, "name") or item).text or "").strip()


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
