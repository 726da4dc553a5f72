"""Splicing one entry into or out of a list in the frontmatter. Each function offers attempts, the smallest first."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from memhooks.core.errors import MemHooksError
from memhooks.hookfile import framing, quoting
from memhooks.hookfile.nodes import Node
from memhooks.hookfile.parse import MAX_BYTES, HookFile
from memhooks.hookfile.problems import quoted
from memhooks.maintain import spelling
from memhooks.maintain.document import Document
from memhooks.maintain.outline import Outline, bracketed_items, indent_of, items_of, text_in
from memhooks.routing.route import text_of

CUES = "recall_queries"

_KEY = re.compile(r"[^:：=]*[:：=]?")
_COMMA_AFTER, _COMMA_BEFORE = re.compile(r"[ \t]*,\s*"), re.compile(r",\s*\Z")
_INDENT = "  "


def add(document: Document, key: str, entry: Any, position: int | None = None, lines: Sequence[str] = ()) -> Document:
    """With an entry after the first `position` others, or after all. `lines` spell it as a bullet, if not as we do."""
    spellings = filter(None, [lines, spelling.bullet(entry, document.encoding)])
    attempts = (attempt for each in spellings for attempt in _additions(document, key, entry, position, each))
    if changed := document.first_that_reads(attempts, _with(document.file, key, [*document.entries(key), entry])):
        return changed
    if len(document.data) + len(spelling.inline(entry, document.encoding).encode()) > MAX_BYTES - len(key):
        raise MemHooksError(f"{document.source} would pass the limit of {MAX_BYTES // 1024} KiB")
    raise _too_odd(document, "add", entry)


def remove(document: Document, key: str, entry: Any) -> Document:
    """Without one of `document.entries(key)`, wherever it is written."""
    rest = document.entries(key)
    rest.remove(entry)
    attempts = chain(_removals(document, key, text_of(entry), rest), _removals_from_notes(document, text_of(entry)))
    if changed := document.first_that_reads(attempts, _with(document.file, key, rest)):
        return changed
    raise _too_odd(document, "remove", entry)


def written(document: Document, key: str, text: str) -> list[tuple[Node, range]]:
    """The frontmatter's entries with this text, each with its lines."""
    outline = Outline(document)
    items = (item for _, value in outline.fields(key) for item in items_of(value))
    return [(item, outline.span(item)) for item in items if text_in(item) == text]


def without_item(document: Document, outline: Outline, name: Node, value: Node, item: Node) -> Iterator[Document]:
    """Attempts to take one item out of the list `name: value`."""
    if item.line > name.line:
        span = outline.span(item)
        is_last = len(items_of(value)) == 1 and document.clean[name.line - 1].rstrip().endswith(":")
        if is_last and span.start == name.line:
            yield document.with_lines(name.line - 1, span.stop)
        if sum(other.line == item.line for other in items_of(value)) == 1:
            yield document.with_lines(span.start, span.stop)
    yield from _without_bracketed(document, name.line - 1, text_in(item))


def _additions(
    document: Document, key: str, entry: Any, position: int | None, lines: Sequence[str]
) -> Iterator[Document]:
    outline = Outline(document)
    if not (fields := outline.fields(key)):
        yield from _with_new_field(document, outline, [f"{key}:", *_indented(_INDENT, lines)])
        return
    name, value = fields[-1]
    items, inline = items_of(value), spelling.inline(entry, document.encoding)
    if items and items[0].line > name.line and not document.clean[items[0].line - 1].lstrip().startswith("["):
        for before in (len(items) if position is None else min(position, len(items)), len(items)):
            span = outline.span(items[max(before - 1, 0)])
            at = span.stop if before else name.line
            indent = indent_of(document.clean[span.start])
            yield document.with_lines(at, at, _indented(indent, lines))
            yield document.with_lines(span.start, span.start, [f"{indent}{inline},"])  # between brackets
    if value.items:
        listed = [end for _, end, depth in bracketed_items(document.text, document.offset(name.line - 1)) if not depth]
        for end in listed[-1:]:
            yield document.with_text(end, end, f", {inline}")
    yield from _as_block_list(document, outline, name, value, document.entries(key), lines)


def _with_new_field(document: Document, outline: Outline, lines: Sequence[str]) -> Iterator[Document]:
    frame = document.frame
    if not frame.has_frontmatter:
        yield document.with_lines(0, 0, ["---", *lines, "---"])
        return
    first = outline.pairs[0][0].line - 1 if outline.pairs else frame.opening or 0
    for at in (frame.yaml.stop, first):
        yield document.with_lines(at, at, _indented(indent_of(document.clean[first]), lines))


def _as_block_list(
    document: Document, outline: Outline, name: Node, value: Node, kept: Sequence[Any], more: Sequence[str] = ()
) -> Iterator[Document]:
    """Attempts to turn an empty or lone value, or `a, b`, into bullets. A comment after the key stays."""
    span = outline.span(name, value)
    line = document.lines[span.start].rstrip("\r\n")
    key = _KEY.match(line)
    assert key
    after = line[key.end() :].strip()
    inline = quoting.without_comment(after, "query")
    indent = indent_of(line) + _INDENT
    if not inline and value.is_empty:
        yield document.with_lines(name.line, name.line, _indented(indent, more))
    if more and len(span) == len(items_of(value)) == 1 and not inline.startswith("["):
        yield document.with_lines(span.start, span.stop, [key[0], *_indented(indent, [f"- {after}", *more])])
    if not any("#" in document.lines[index] for index in span[1:]):
        own = {text_in(item) for item in items_of(value)}
        bullets = [row for entry in kept if text_of(entry) in own for row in spelling.bullet(entry, document.encoding)]
        head = key[0] + after[len(inline) :] if inline else line
        yield document.with_lines(span.start, span.stop, [head, *_indented(indent, [*bullets, *more])])


def _removals(document: Document, key: str, text: str, rest: Sequence[Any]) -> Iterator[Document]:
    outline = Outline(document)
    for name, value in outline.fields(key):
        for item in items_of(value):
            if text_in(item) == text:
                yield from without_item(document, outline, name, value, item)
                yield from _as_block_list(document, outline, name, value, rest)


def _removals_from_notes(document: Document, text: str) -> Iterator[Document]:
    """Older tools kept notes in a marked block, as bullets or as JSON."""
    for block in framing.blocks(document.clean, document.frame.body):
        if block.kind != framing.NOTES:
            continue
        for index in block.content:
            if document.clean[index].lstrip().startswith("["):
                yield from _without_bracketed(document, index, text)
            elif text in document.clean[index]:
                yield document.with_lines(index, index + 1)


def _without_bracketed(document: Document, line: int, text: str) -> Iterator[Document]:
    items = bracketed_items(document.text, document.offset(line))
    for start, end, _ in sorted(items, key=lambda item: (text not in document.text[item[0] : item[1]], item[2])):
        if comma := _COMMA_AFTER.match(document.text, end):
            end = comma.end()
        elif comma := _COMMA_BEFORE.search(document.text, 0, start):
            start = comma.start()
        yield document.with_text(start, end)


def _with(file: HookFile, key: str, entries: list[Any]) -> HookFile:
    return replace(file, fields=file.fields | {key: entries})


def _indented(indent: str, lines: Sequence[str]) -> list[str]:
    return [indent + line if line else line for line in lines]


def _too_odd(document: Document, verb: str, entry: Any) -> MemHooksError:
    return MemHooksError(
        f"{document.source}: cannot {verb} {quoted(text_of(entry))} without changing what else the file says; "
        "edit it by hand"
    )
