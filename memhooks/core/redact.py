"""Keeping private spans, credentials and terminal escapes out of everything that leaves us."""

from __future__ import annotations

REDACTED = "[redacted]"
PRIVATE_CUT = "[…]"  # no word, so that it matches no search

_PRIVATE_TAG = r"(?i)<(/?)(private)(?:\s[^<>]{0,100})?>"
_CODE = r"(?s)```.*?```|~~~.*?~~~|``[^\n]{1,500}?``|`[^`\n]+`"
_TAGS = range(0xE0000, 0xE0080)  # a copy of ASCII that models read and people cannot see
_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF, *_TAGS]
) | dict.fromkeys([0x0B, 0x0C, 0x85, 0x2028, 0x2029], "\n")


def scrub(text: str) -> str:
    """The text as it may reach a pack, a backend, a log or a committed file."""
    from memhooks.core.credentials import credential_spans

    text = strip_private(printable(text))
    for start, end in reversed(credential_spans(text)):
        text = text[:start] + REDACTED + text[end:]
    return text


def printable(text: str) -> str:
    """The text without terminal escapes or control characters other than tab and newline, and encodable as UTF-8."""
    if text.replace("\n", "").isprintable():
        return text
    if "\x1b" in text:
        import re

        # The whole sequence: what is left of a colour code would stick to the next word, and hide a key.
        text = re.sub(r"\x1b\[[\d;?]{0,40}[A-Za-z]", "", text)
    return text.translate(_UNPRINTABLE).encode("utf-8", "replace").decode()


def strip_private(text: str) -> str:
    """The text with a mark in place of each `<private>` span; empty if there was nothing else."""
    if not (spans := private_spans(text)):
        return text
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    kept = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return PRIVATE_CUT.join(kept) if "".join(kept).strip() else ""


def private_spans(text: str, *, closed_only: bool = False) -> list[tuple[int, int]]:
    """The outermost `<private>` spans, in any letter case and with their tags.

    An unclosed one runs to the end, unless its tag reads as code, like the type `PKey<Private>`.
    """
    if "<" not in text or "<private" not in text.lower():
        return []
    import re
    from bisect import bisect

    from memhooks.core.credentials import merged

    code = [edge for found in re.finditer(_CODE, text) for edge in found.span()]
    spans, unclosed, meant = [], [], 0
    for tag in re.finditer(_PRIVATE_TAG, text):
        if not tag[1]:
            is_code = bisect(code, tag.start()) % 2 == 1 or _ends_a_name(text[max(tag.start() - 2, 0) : tag.start()])
            unclosed.append((tag.start(), tag[2], is_code))
            meant += not is_code
        elif unclosed:
            while meant and unclosed[-1][2] and unclosed[-1][1] != tag[2]:  # a type, named inside a span
                unclosed.pop()
            start, _, is_code = unclosed.pop()
            meant -= not is_code
            spans.append((start, tag.end()))
    return merged(spans + [(start, len(text)) for start, _, is_code in unclosed if not (is_code or closed_only)])


def _ends_a_name(lead: str) -> bool:
    """Letters without case do not count: their scripts put no space before a tag that is meant."""
    last = lead[-1:]
    return last.lower() != last.upper() or lead == "::" or last.isdigit() or last == "_"
