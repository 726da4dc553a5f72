"""Fitting untrusted text into a pack: cut to size with the cut marked, and quoted so that it cannot break out.

Outside text reaches a model in two ways only: behind `> `, by `quote`, or as a name on a line of ours, by `token`.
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
_INVISIBLE = dict.fromkeys([0x180E, 0x200B, *range(0x2060, 0x2065), *range(0xE0080, 0xE01F0)])
_NAME_MARKS = "._-:#+=~,"
_PATH_MARKS = _NAME_MARKS + "/@$*[]()"
_NAME_BYTES, _PATH_BYTES = 80, 160
_PLAIN_CAUSE_WORDS = 3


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
    """Text as one line. That does not make outside text safe on a line of ours: see `token`."""
    return cut(" ".join(_defused(text).split()), limit)


def token(name: str) -> str:
    """An id, path or other outside name as one short, inert word. What it cannot hold is spelt as in a URL."""
    marks, limit = (_PATH_MARKS, _PATH_BYTES) if "/" in name else (_NAME_MARKS, _NAME_BYTES)
    if name.isascii() and len(name) <= limit and all(one.isalnum() or one in marks for one in set(name)):
        return name
    kept = ""
    for character in reversed(name):  # the end of a path says the most
        if not (character.isalnum() or character in marks or _is_accent(character)):
            character = "".join(f"%{byte:02X}" for byte in character.encode("utf-8", "replace"))
        if size(kept := character + kept) > limit:
            return "…" + kept[len(character) :]
    return kept


def is_token(name: str) -> bool:
    """Whether a name can be shown as it is. One that cannot, and is not needed, is better left out."""
    return bool(name) and token(name) == name


def note(warning: str) -> str:
    """A warning of the form `subject: cause`. A cause may repeat a file or a server, so it is quoted."""
    subject, _, cause = inline(warning, 300).partition(": ")
    if subject.startswith("could not ask "):
        end = next((at for at, character in enumerate(cause) if character in ":;,("), len(cause))
        gist, rest = cause[:end].strip(), cause[end:].lstrip(":;, ")
        if gist.count(" ") < _PLAIN_CAUSE_WORDS and gist.replace(" ", "").isalnum() and size(gist) < 30:
            subject, cause = f"{subject}: {gist}", rest
    if not (cause and is_token(subject)) and not _is_about_a_backend(subject):
        return f"Note:\n{quote(inline(warning, 300))}"
    return f"Note: {subject}:\n{quote(cause)}" if cause else f"Note: {subject}"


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


def _is_about_a_backend(subject: str) -> bool:
    name = subject.partition(": ")[0].removeprefix("could not ask ")
    return subject.startswith("could not ask ") and is_token(name)


def _is_accent(character: str) -> bool:
    """Marks that belong to a letter, as in Hindi or a name from macOS."""
    if character.isascii():
        return False
    from unicodedata import category

    return category(character) in ("Mn", "Mc") and ord(character) < 0xFE00


def _defused(text: str) -> str:
    text = printable(text)
    first, *rest = (text if text.isascii() else text.translate(_INVISIBLE)).split("<")
    return first + "".join(("‹" if _names_a_host_tag(part) else "<") + part for part in rest)


def _names_a_host_tag(text: str) -> bool:
    """Whatever is put between its letters."""
    return text.encode("ascii", "ignore").translate(None, b"/ \t\n").decode().lower().startswith(_HOST_TAGS)
