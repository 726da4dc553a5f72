"""Taking out of a hook file's text what must not be read, while every line keeps its number."""

import re

from memhooks.core.redact import PRIVATE_TAG, printable
from memhooks.hookfile import framing

_BINARY_SHARE = 0.05
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_COPIED_FENCE = re.compile(r"`{3,}(?:ya?ml|md|markdown)? *")
_PRIVATE_TAG = re.compile(PRIVATE_TAG)


def is_binary(text: str) -> bool:
    """A stray NUL from an export does not make a file binary."""
    return len(_CONTROL.findall(text)) > max(_BINARY_SHARE * len(text), 2)


def clean_lines(text: str) -> list[str]:
    return _without_outer_fence([_legible(line) for line in text.split("\n")])


def without_private_lines(lines: list[str]) -> list[str]:
    """Blank the private spans that cover several lines, which scrubbing each value alone would miss."""
    text = "\n".join(lines)
    kept, depth, start, end = [], 0, 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        if not tag[1]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth and not (depth := depth - 1) and (breaks := text.count("\n", start, tag.end())):
            rest_of_comment = "#" if text[text.rfind("\n", 0, tag.start()) : tag.start()].lstrip()[:1] == "#" else ""
            kept.append(text[end:start] + "\n" * breaks + rest_of_comment)
            end = tag.end()
    return ("".join(kept) + text[end:]).split("\n")


def _legible(line: str) -> str:
    """The line without terminal colours, and without characters that YAML refuses or takes for a line break."""
    return re.sub("[\n\ufffe\uffff]", " ", printable(line)).lstrip("\u200b")


def _without_outer_fence(lines: list[str]) -> list[str]:
    """Blank the code fence that came along when the file, or its frontmatter, was copied from a page."""
    frame = framing.frame(lines)
    fences = [index for index, line in enumerate(lines) if _COPIED_FENCE.fullmatch(line)]
    stray = {index for index in fences if index in frame.yaml}
    if fences and fences[0] + 1 == frame.opening:
        stray |= {fences[0], fences[-1]}
    return ["" if index in stray else line for index, line in enumerate(lines)]
