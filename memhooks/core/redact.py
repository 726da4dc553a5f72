"""Keeping private spans, credentials and terminal escapes out of everything that leaves us."""

from __future__ import annotations

from memhooks.core.credentials import credential_spans

REDACTED = "[redacted]"
PRIVATE_TAG = r"(?i)<(/?)private(?:\s[^<>]{0,100})?>"

_UNPRINTABLE = dict.fromkeys(
    [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A), 0xFEFF]
) | dict.fromkeys([0x0B, 0x0C, 0x85, 0x2028, 0x2029], "\n")


def scrub(text: str) -> str:
    """The text as it may reach a pack, a backend, a log or a committed file."""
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
    """The text without its `<private>` spans, in any letter case. They nest, and an unclosed one runs to the end."""
    if "<private" not in text.lower():
        return text
    import re

    kept, depth, start = [], 0, 0
    for tag in re.finditer(PRIVATE_TAG, text):
        if not depth:
            kept.append(text[start : tag.start()])
        depth = max(depth - 1, 0) if tag[1] else depth + 1
        start = tag.end()
    rest = "".join(kept) + ("" if depth else text[start:])
    return re.split(PRIVATE_TAG, rest, maxsplit=1)[0]  # a tag that the cuts put together
