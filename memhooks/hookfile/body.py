"""A hook file's Markdown: the guidance, and the notes and anchors in its marked blocks."""

import json
import re
from collections.abc import Iterator, Sequence

from memhooks.hookfile import framing, nodes
from memhooks.hookfile.problems import UnreadableError

_BULLET = re.compile(r"[-*+][ \t]+(\S.*)")
_CODE_SPAN = re.compile(r"(`{1,9}+) ?(.+?) ?\1(?!`)")
_JSON_FENCE = re.compile(r"(?ims)^ *```+ *json *\n(.*?)(?:^ *```+ *$|\Z)")
_CODE_SPAN_OR_COMMENT = re.compile(r"(`[^`\n]++`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}(?:[ \t].*)?$|^.+\n(?:={3,}|-{3,}) *$")


def guidance(lines: Sequence[str], blocks: Sequence[framing.Block]) -> str:
    """The prose without marked blocks and HTML comments. Headings alone are no guidance."""
    marked = {index for block in blocks for index in range(block.start, block.content.stop + bool(block.end))}
    text = _without_comments([line.rstrip() for index, line in enumerate(lines) if index not in marked])
    has_words = any(character.isalnum() for character in _HEADING.sub("", text))
    return re.sub(r"\n{3,}", "\n\n", text).strip() if has_words else ""


def anchors(lines: Sequence[str], block: framing.Block) -> Iterator[tuple[str, int]]:
    """Each path in an anchor block as written, with the index of its line."""
    for text, index in _bullets(lines, block):
        if span := _CODE_SPAN.match(text):
            yield span[2], index
        elif " " not in text:
            yield text, index


def notes(lines: Sequence[str], block: framing.Block, first_line: int) -> nodes.Node:
    """The entries of a notes block, where `lines[0]` is line `first_line` of the file. Raises UnreadableError."""
    line = first_line + block.start
    fence = _JSON_FENCE.search("\n".join(lines[index] for index in block.content))
    if not fence:
        return nodes.Node(line, items=[nodes.Node(first_line + index, text) for text, index in _bullets(lines, block)])
    try:
        return nodes.from_data(json.loads(fence[1].strip() or "[]"), line)
    except (ValueError, RecursionError):
        fix = "mend it, or move the notes to `recall_queries`"
        raise UnreadableError(line, "syntax", "the notes block is not valid JSON", fix) from None


def root_relative(path: str) -> str | None:
    """An anchor in its one spelling, or None if it points out of the repository or into `.git`."""
    path = path.replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if re.match(r"/|~/|[A-Za-z]:", path) or any(part.lower() in ("..", ".git") for part in parts):
        return None
    return "/".join(parts) or None


def _bullets(lines: Sequence[str], block: framing.Block) -> Iterator[tuple[str, int]]:
    return ((match[1].strip(), index) for index in block.content if (match := _BULLET.match(lines[index])))


def _without_comments(lines: list[str]) -> str:
    """In code, `<!--` is text."""
    prose = set(framing.outside_code(lines))
    masked = "\n".join(line if index in prose else "." * len(line) for index, line in enumerate(lines))
    text = "\n".join(lines)
    kept, start = [], 0
    for match in _CODE_SPAN_OR_COMMENT.finditer(masked):
        if not match[1]:
            kept.append(text[start : match.start()])
            start = match.end()
    return "".join(kept) + text[start:]
