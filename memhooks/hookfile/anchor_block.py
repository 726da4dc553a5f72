"""Splicing anchors into the marked block, and out of every form that they were ever written in."""

import re
from collections.abc import Collection, Iterator

from memhooks.core.errors import MemHooksError
from memhooks.hookfile import entries, layout
from memhooks.hookfile.document import Document, child, items_of, text_in
from memhooks.hookfile.parse import AUTO_TAG, anchors_in, root_relative
from memhooks.hookfile.problems import quoted


def with_anchors(document: Document, paths: Collection[str]) -> Document:
    """With these anchors and no others. Those that stay are not touched."""
    present = set(document.file.anchors)
    for path in sorted(present.symmetric_difference(paths)):
        attempts = _removals(document, path) if path in present else _additions(document, path)
        if not (changed := document.first_that_reads(attempts, anchors=list({*document.file.anchors} ^ {path}))):
            raise MemHooksError(f"{document.source}: cannot change the anchor {quoted(path)}; edit it by hand")
        document = changed
    return document


def _additions(document: Document, path: str) -> Iterator[Document]:
    bullet = _bullet(path)
    for block in document.blocks(layout.ANCHORS):
        listed = list(anchors_in(document.clean, block))
        end = listed[-1][1] + 1 if listed else block.content.stop
        at = next((index for other, index in listed if other > path), end)
        yield document.with_lines(at, at, [bullet])
    fresh = [layout.marker(layout.ANCHORS, "start"), bullet, layout.marker(layout.ANCHORS, "end")]
    # The end of the file may lie in a private span that is never closed.
    for at in (len(document.lines), document.frame.body):
        gap = [""] if at and document.clean[at - 1].strip() else []
        yield document.with_lines(at, at, gap + fresh)


def _removals(document: Document, path: str) -> Iterator[Document]:
    bullets = [pair for block in document.blocks(layout.ANCHORS) for pair in anchors_in(document.clean, block)]
    for written, index in reversed(bullets):
        if root_relative(written) == path:
            document = document.with_lines(index, index + 1)
    yield document
    for name, cues in document.fields(entries.CUES):
        for cue in items_of(cues):
            tags, resources = child(cue, "tags"), child(cue, "resources")
            if not (tags and resources and AUTO_TAG in map(text_in, items_of(tags))):
                continue
            files = items_of(resources)
            for file in (file for file in files if root_relative(text_in(file)) == path):
                if len(files) == 1:
                    yield from entries.without_item(document, name, cues, cue)
                yield from entries.without_item(document, cue, resources, file)
                yield from entries.without_item(document, resources, resources, file)


def _bullet(path: str) -> str:
    longest = max(map(len, re.findall("`+", path)), default=0)
    ticks, pad = "`" * (longest + 1), " " * bool(longest)
    return f"- {ticks}{pad}{path}{pad}{ticks}"
