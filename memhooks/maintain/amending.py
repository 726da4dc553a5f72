"""Giving new settings to a cue that is there already, without costing it a comment or another tool's keys."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from memhooks.core.errors import MemHooksError
from memhooks.hookfile import keys, quoting
from memhooks.hookfile.model import Query
from memhooks.hookfile.nodes import Node
from memhooks.maintain import entries, spelling
from memhooks.maintain.document import Document
from memhooks.maintain.entries import CUES
from memhooks.maintain.outline import Outline
from memhooks.routing.route import text_of

_LEAD = re.compile(r"\s*(?:-\s+)?")
_KEY = re.compile(r"\w+:(?=\s)")
_EXTENSION_KEY = re.compile(r"""(?i)(?:^|[\s{,"'])x-[\w-]+["']?:""")


def amend(document: Document, old: Any, new: dict[str, Any]) -> Document:
    """With `new` in the place of `old`, one of `document.entries(CUES)`. It has all of the old one's keys."""
    cues = document.entries(CUES)
    position = cues.index(old)
    cues[position] = new
    wanted = replace(document.file, fields=document.file.fields | {CUES: cues})
    if changed := document.first_that_reads(_in_place(document, old, new), wanted):
        return changed
    for item, span in entries.written(document, CUES, text_of(old)):
        if _has_foreign_key(document, span) or any(_comment(document, index) for index in span):
            cause = "this cue is there already, with a comment or a key that rewriting it would lose"
            raise MemHooksError(f"{document.source}:{item.line}: {cause}; add the settings by hand")
    return entries.remove(entries.add(document, CUES, new, position + 1), CUES, old)


def _in_place(document: Document, old: Any, new: dict[str, Any]) -> Iterator[Document]:
    """The attempt that writes only the keys that change. It suits an entry with a bullet and no braces."""
    before = old if isinstance(old, dict) else {}
    for key in [key for key in new if new[key] != before.get(key)]:
        found = entries.written(document, CUES, new["query"])
        changed = _with_key(document, *found[-1], key, new[key]) if found else None
        if not changed or changed.file.is_broken:
            return
        document = changed
    yield document


def _with_key(document: Document, item: Node, span: range, key: str, value: Any) -> Document | None:
    line = f"{key}: {spelling.inline(value, document.encoding)}"
    own = span if item.pairs is None else None  # a bare question becomes the `query`
    for name, written in item.pairs or []:
        if keys.meant(name.text or "", Query) == key:
            own = Outline(document).span(name, written)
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
    value = line[key.end() :] if (key := _KEY.match(line)) else line
    if value.lstrip().startswith("#"):
        return value
    value = value.lstrip()
    return value[len(quoting.without_comment(value, "query")) :]


def _has_foreign_key(document: Document, lines: range) -> bool:
    """At any depth. The parser drops such keys, so writing these lines anew would too."""
    unknown = {problem.line - 1 for problem in document.file.problems if problem.code == "unknown-key"}
    return any(index in unknown or _EXTENSION_KEY.search(document.clean[index]) for index in lines)
