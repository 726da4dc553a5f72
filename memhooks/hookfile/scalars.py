"""One value as a person typed it, rewritten as the YAML that means the same."""

import re
from collections.abc import Collection

from memhooks.hookfile import model, nodes

_CLOSERS = {'"': '"', "'": "'", "“": '”“"', "„": "“”", "”": "”", "‘": "’'", "«": "»", "[": "]", "{": "}"}
_QUOTES = "\"'“„”‘«"
_BLOCK_HEADER = re.compile(r"[|>][-+\d]{0,2}(?:\s+#.*)?")
_ANCHOR_OR_ALIAS = re.compile(r"[&*]([\w-]+)(?:\s|$)")
_HASH = re.compile(r"(?<=\s)#")
_QUOTED_PIECE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^']|'')*+'|[“„‘«][^“„‘«”’»]*+[”“’»])\s*+(?=[,;]|$)"""
_PIECE = re.compile(rf"\s*+({_QUOTED_PIECE}|[^,;，、]+)")
_BRACKETED_PIECE = re.compile(rf"\s*+({_QUOTED_PIECE}|[^,]+)")
_QUESTION_PIECE = re.compile(rf"\s*+({_QUOTED_PIECE}|[^,;].*?(?:[?？](?=[,;])|$))")
_ODD_SPACES = str.maketrans("\u00a0\u2007\u202f\t", "    ", "\u200b")


def is_yaml(text: str, aliases: Collection[str]) -> bool:
    """Whether the value uses YAML's own syntax on purpose. `aliases` are the names that are both set and used."""
    if match := _ANCHOR_OR_ALIAS.match(text):
        return match[1] in aliases
    if text.startswith("!!") or _BLOCK_HEADER.fullmatch(text.partition("\n")[0]):
        return True
    if text.startswith(('"', "'", "[", "{")):
        is_unclosed = _CLOSERS[text[0]] not in text[1:]  # a slip that YAML will report, not the start of a sentence
        return is_unclosed or nodes.is_inline_value(text)
    return False


def runs_on(text: str) -> bool:
    """Whether the lines below belong to a value that starts like this, whatever they look like."""
    text = without_comment(text)
    if not text or _BLOCK_HEADER.fullmatch(text) or re.fullmatch(r"&[\w-]+", text):
        return True
    if text[0] in "[{":
        return text.count(text[0]) > text.count(_CLOSERS[text[0]])
    return text[0] in "\"'" and text[0] not in re.sub(r"\\." if text[0] == '"' else "''", "", text[1:])


def scalar(text: str) -> str:
    """Text with no comment in it, as a YAML string."""
    text = _unwrapped(text.translate(_ODD_SPACES).strip())
    return "'" + text.replace("'", "''") + "'"


def one_line_list(text: str, aliases: Collection[str], is_question: bool) -> str | None:
    """`a, b` or `[a, b]` as a YAML list of strings. None if it nests, which is YAML's to read."""
    is_bracketed = text.startswith("[") and text.endswith("]")
    pattern = _BRACKETED_PIECE if is_bracketed else _QUESTION_PIECE if is_question else _PIECE
    pieces = [piece.strip() for piece in pattern.findall(text[1:-1].strip() if is_bracketed else text)]
    del pieces[nodes.MAX_VALUES :]  # with its key, that is already past the limit
    if is_bracketed and any(piece.startswith(("[", "{")) for piece in pieces):
        return None
    return "[" + ", ".join(piece if is_yaml(piece, aliases) else scalar(piece) for piece in pieces) + "]"


def without_comment(text: str, key: str = "name") -> str:
    """A value of `key` up to its comment. `PR #412` in a phrase is none, and nor is a `#` inside a question."""
    if text.startswith("#") and not text[1:2].strip("# "):
        return ""
    start = max(text.find(closer, 1) for closer in _CLOSERS[text[0]]) if text[:1] in _CLOSERS else 0
    last_question_mark = text.rfind("?")
    for match in _HASH.finditer(text, max(start, 0)):
        at = match.start()
        before, after = text[max(at - 2, 0) : at], text[at + 1 : at + 2]
        if after.isdigit() and key in model.PHRASES:
            continue
        is_set_off = before[0].isspace() or before[0] in "?？.\"'”]}"
        if is_set_off or key not in model.QUESTIONS or not (after.strip() or at < last_question_mark):
            return text[:at].rstrip()
    return text


def _unwrapped(text: str) -> str:
    """The text inside quotes that YAML could not read: curly ones, or ones around an apostrophe or a backslash."""
    if len(text) < 2 or text[0] not in _QUOTES or text[-1] not in _CLOSERS[text[0]]:
        return text
    inner = text[1:-1]
    # In `"a" or "b"` the first quote inside closes a word, so the outer two are not a pair.
    first = re.search(rf"(?<!\w)[{text[0]}{text[-1]}](?=\w)|([{text[-1]}])(?!\w)", inner)
    return text if first and first[1] else inner.strip()
