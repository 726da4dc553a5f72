"""Fitting untrusted text into a pack: cut to size with the cut marked, and quoted so that it cannot break out.

Sizes are UTF-8 bytes, which hosts limit and which follow tokens more closely than characters do in other scripts.
"""

from __future__ import annotations

from memhooks.core.redact import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

BYTES_PER_TOKEN = 4
CUT = " […]"
_SIGN_OFFS = ("-by:", "change-id:", "pr-url:")
# Hosts wrap our reply in tags like these; a memory must not be able to close them.
_HOST_TAGS = ("system-", "system>", "hook_context", "untrusted_context", "function_", "tool_result", "|im_", "|end")


def size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))


def cut(text: str, limit: int) -> str:
    """At most `limit` bytes, ending on a whole word where one is near."""
    if size(text) <= limit:
        return text
    kept = text.encode("utf-8", "replace")[: max(limit - size(CUT), 0)].decode("utf-8", "ignore")
    word_end = max(kept.rfind(" "), kept.rfind("\n"))
    return (kept[:word_end] if word_end > max(len(kept) - 30, 30) else kept).rstrip("\n> ") + CUT


def quote(text: str) -> str:
    """Every line behind `> `."""
    return "\n".join(f"> {line}".rstrip() for line in _defused(text).strip("\n").split("\n"))


def inline(text: str, limit: int = 200) -> str:
    """A name or reason that must stay on the line where we put it."""
    return cut(" ".join(_defused(text).split()), limit)


def without_sign_offs(text: str) -> str:
    """The text without the trailers that end a commit message: they cost tokens and say nothing."""
    lines = text.rstrip().split("\n")
    while len(lines) > 1 and (not lines[-1].strip() or lines[-1].split()[0].lower().endswith(_SIGN_OFFS)):
        lines.pop()
    return "\n".join(lines)


def without_conversations(pack: str) -> str:
    """A pack without what it quotes of conversations, for state that forgetting one does not reach."""
    lines, is_personal = [], False
    for line in pack.split("\n"):
        if not line.startswith(">"):
            is_personal = line.partition(". ")[2].startswith("conversation ")
        if not (is_personal and line.startswith(">")):
            lines.append(line)
    return "\n".join(lines)


def share_out(sizes: Sequence[int], room: int) -> int:
    """The largest cap on each size under which they all fit the room, so that short texts stay whole."""
    for position, smallest in enumerate(sorted(sizes)):
        share = room // (len(sizes) - position)
        if smallest > share:
            return share
        room -= smallest
    return max(sizes, default=0)


def _defused(text: str) -> str:
    first, *rest = printable(text).split("<")
    return first + "".join(("‹" if part.lstrip("/ ").lower().startswith(_HOST_TAGS) else "<") + part for part in rest)
