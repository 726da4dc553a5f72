"""Splicing one entry of a frontmatter list in, out, or to new settings. Attempts come smallest first."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from memhooks.core.errors import MemHooksError
from memhooks.hookfile import layout, model, scalars, text_of
from memhooks.hookfile.document import Document, bracketed_items, items_of, text_in
from memhooks.hookfile.layout import indent_of
from memhooks.hookfile.model import Query
from memhooks.hookfile.nodes import Node
from memhooks.hookfile.parse import MAX_BYTES
from memhooks.hookfile.problems import quoted

CUES = "recall_queries"
_KEY = re.compile(r"[^:：=]*[:：=]?")
_COMMA_AFTER, _COMMA_BEFORE = re.compile(r"[ \t]*,\s*"), re.compile(r",\s*\Z")
_INDENT = "  "
_LEAD = re.compile(r"\s*(?:-\s+)?")
_PLAIN_KEY = re.compile(r"\w+:(?=\s)")
_EXTENSION_KEY = re.compile(r"""(?i)(?:^|[\s{,"'])x-[\w-]+["']?:""")


def add(document: Document, key: str, entry: Any, position: int | None = None, lines: Sequence[str] = ()) -> Document:
    """With an entry after the first `position` others, or after all. `lines` spell it as a bullet, if not as we do."""
    fields = document.file.fields | {key: [*document.entries(key), entry]}
    spellings = filter(None, [lines, document.bullet(entry)])
    attempts = (attempt for each in spellings for attempt in _additions(document, key, entry, position, each))
    if changed := document.first_that_reads(attempts, fields=fields):
        return changed
    if len(document.data) + len(document.inline(entry).encode()) > MAX_BYTES - len(key):
        raise MemHooksError(f"{document.source} would pass the limit of {MAX_BYTES // 1024} KiB")
    raise _too_odd(document, "add", entry)


def remove(document: Document, key: str, entry: Any) -> Document:
    """Without one of `document.entries(key)`, wherever it is written."""
    rest = document.entries(key)
    rest.remove(entry)
    attempts = chain(_removals(document, key, text_of(entry), rest), _removals_from_notes(document, text_of(entry)))
    if changed := document.first_that_reads(attempts, fields=document.file.fields | {key: rest}):
        return changed
    raise _too_odd(document, "remove", entry)


def written(document: Document, key: str, text: str) -> list[tuple[Node, range]]:
    """The frontmatter's entries with this text, each with its lines."""
    items = (item for _, value in document.fields(key) for item in items_of(value))
    return [(item, document.span(item)) for item in items if text_in(item) == text]


def without_item(document: Document, name: Node, value: Node, item: Node) -> Iterator[Document]:
    """Attempts to take one item out of the list `name: value`."""
    if item.line > name.line:
        span = document.span(item)
        is_last = len(items_of(value)) == 1 and document.clean[name.line - 1].rstrip().endswith(":")
        if is_last and span.start == name.line:
            yield document.with_lines(name.line - 1, span.stop)
        if sum(other.line == item.line for other in items_of(value)) == 1:
            yield document.with_lines(span.start, span.stop)
    yield from _without_bracketed(document, name.line - 1, text_in(item))


def _additions(
    document: Document, key: str, entry: Any, position: int | None, lines: Sequence[str]
) -> Iterator[Document]:
    if not (fields := document.fields(key)):
        yield from _with_new_field(document, [f"{key}:", *_indented(_INDENT, lines)])
        return
    name, value = fields[-1]
    items, inline = items_of(value), document.inline(entry)
    if items and items[0].line > name.line and not document.clean[items[0].line - 1].lstrip().startswith("["):
        for before in (len(items) if position is None else min(position, len(items)), len(items)):
            span = document.span(items[max(before - 1, 0)])
            at = span.stop if before else name.line
            indent = indent_of(document.clean[span.start])
            yield document.with_lines(at, at, _indented(indent, lines))
            yield document.with_lines(span.start, span.start, [f"{indent}{inline},"])  # between brackets
    if value.items:
        listed = [end for _, end, depth in bracketed_items(document.text, document.offset(name.line - 1)) if not depth]
        for end in listed[-1:]:
            yield document.with_text(end, end, f", {inline}")
    yield from _as_block_list(document, name, value, document.entries(key), lines)


def _with_new_field(document: Document, lines: Sequence[str]) -> Iterator[Document]:
    frame = document.frame
    if not frame.has_frontmatter:
        yield document.with_lines(0, 0, ["---", *lines, "---"])
        return
    first = document.root.pairs[0][0].line - 1 if document.root.pairs else frame.opening or 0
    for at in (frame.yaml.stop, first):
        yield document.with_lines(at, at, _indented(indent_of(document.clean[first]), lines))


def _as_block_list(
    document: Document, name: Node, value: Node, kept: Sequence[Any], more: Sequence[str] = ()
) -> Iterator[Document]:
    """Attempts to turn an empty or lone value, or `a, b`, into bullets. A comment after the key stays."""
    span = document.span(name, value)
    line = document.lines[span.start].rstrip("\r\n")
    key = _KEY.match(line)
    assert key
    after = line[key.end() :].strip()
    inline = scalars.without_comment(after, "query")
    indent = indent_of(line) + _INDENT
    if not inline and value.is_empty:
        yield document.with_lines(name.line, name.line, _indented(indent, more))
    if more and len(span) == len(items_of(value)) == 1 and not inline.startswith("["):
        yield document.with_lines(span.start, span.stop, [key[0], *_indented(indent, [f"- {after}", *more])])
    if not any("#" in document.lines[index] for index in span[1:]):
        own = {text_in(item) for item in items_of(value)}
        bullets = [row for entry in kept if text_of(entry) in own for row in document.bullet(entry)]
        head = key[0] + after[len(inline) :] if inline else line
        yield document.with_lines(span.start, span.stop, [head, *_indented(indent, [*bullets, *more])])


def _removals(document: Document, key: str, text: str, rest: Sequence[Any]) -> Iterator[Document]:
    for name, value in document.fields(key):
        for item in items_of(value):
            if text_in(item) == text:
                yield from without_item(document, name, value, item)
                yield from _as_block_list(document, name, value, rest)


def _removals_from_notes(document: Document, text: str) -> Iterator[Document]:
    """Older tools kept notes in a marked block, as bullets or as JSON."""
    for block in document.blocks(layout.NOTES):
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


def _indented(indent: str, lines: Sequence[str]) -> list[str]:
    return [indent + line if line else line for line in lines]


def _too_odd(document: Document, verb: str, entry: Any) -> MemHooksError:
    return MemHooksError(
        f"{document.source}: cannot {verb} {quoted(text_of(entry))} without changing what else the file says; "
        "edit it by hand"
    )


def amend(document: Document, old: Any, new: dict[str, Any]) -> Document:
    """With `new` in the place of `old`, one of `document.entries(CUES)`. It has all of the old one's keys."""
    cues = document.entries(CUES)
    position = cues.index(old)
    cues[position] = new
    if changed := document.first_that_reads(_in_place(document, old, new), fields=document.file.fields | {CUES: cues}):
        return changed
    for item, span in written(document, CUES, text_of(old)):
        if _has_foreign_key(document, span) or any(_comment(document, index) for index in span):
            cause = "this cue is there already, with a comment or a key that rewriting it would lose"
            raise MemHooksError(f"{document.source}:{item.line}: {cause}; add the settings by hand")
    return remove(add(document, CUES, new, position + 1), CUES, old)


def _in_place(document: Document, old: Any, new: dict[str, Any]) -> Iterator[Document]:
    """The attempt that writes only the keys that change. It suits an entry with a bullet and no braces."""
    before = old if isinstance(old, dict) else {}
    for key in [key for key in new if new[key] != before.get(key)]:
        found = written(document, CUES, new["query"])
        changed = _with_key(document, *found[-1], key, new[key]) if found else None
        if not changed or changed.file.is_broken:
            return
        document = changed
    yield document


def _with_key(document: Document, item: Node, span: range, key: str, value: Any) -> Document | None:
    line = f"{key}: {document.inline(value)}"
    own = span if item.pairs is None else None  # a bare question becomes the `query`
    for name, old in item.pairs or []:
        if model.meant(name.text or "", Query) == key:
            own = document.span(name, old)
    if own is None:
        indent = " " * len(_lead(document, item.line - 1))
        return document.with_lines(span.stop, span.stop, [indent + line])
    is_in_braces = document.clean[item.line - 1].removeprefix(_lead(document, item.line - 1)).startswith("{")
    if is_in_braces or _has_foreign_key(document, own) or any(_comment(document, index) for index in own[1:]):
        return None
    rewritten = _lead(document, own.start) + line + _comment(document, own.start)
    return document.with_lines(own.start, own.stop, [rewritten])


def _lead(document: Document, index: int) -> str:
    """A line's indent and bullet."""
    lead = _LEAD.match(document.clean[index])
    return lead[0] if lead else ""


def _comment(document: Document, index: int) -> str:
    """A line's comment, with the space before it."""
    line = document.clean[index].removeprefix(_lead(document, index)).rstrip()
    value = line[key.end() :] if (key := _PLAIN_KEY.match(line)) else line
    if value.lstrip().startswith("#"):
        return value
    value = value.lstrip()
    return value[len(scalars.without_comment(value, "query")) :]


def _has_foreign_key(document: Document, lines: range) -> bool:
    """At any depth. The parser drops such keys, so writing these lines anew would too."""
    unknown = {problem.line - 1 for problem in document.file.problems if problem.code == "unknown-key"}
    return any(index in unknown or _EXTENSION_KEY.search(document.clean[index]) for index in lines)
