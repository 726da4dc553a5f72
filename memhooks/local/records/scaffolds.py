"""Files that lie among records and are none: blank forms, and lists of links."""

import re

from memhooks.core.words import words

_FORM_WORDS = frozenset(("template", "templates", "skeleton"))
_KINDS = re.compile(
    r"(?:m?adr|rfc|rfd|decision|record|post|mortem|postmortem|minimal|bare|full|short|long|new)?[0nxy]*"
)
_PLACEHOLDER = re.compile(r"\{[^{}\n]+\}|<[A-Za-z]+ [^<>=\n]+>|\[[^\]\n]{8,}\](?![(\[:])|(?i:yyyy-mm-dd)")
_BLANK_TITLE = re.compile(r"(?i)(?:(?:adr|rfc)?[\W\dnx]*)(?:[{<\[]+[^{}<>\]]*title[^{}<>\]]*[}>\]]+|title)$")
_CODE = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)
_FEW_PLACEHOLDERS, _FEW_LINKS = 2, 2
_ENTRY = re.compile(
    r"\s*(?:[-*+|]|\d+\.)?[^\[\n]{0,40}(?:\[[^\]]+\]\((?!\w+://)[^)]+\.(?:mdx?|rst|adoc)(?:#[^)]*)?\)|\[\[[^\]]+\]\])"
    r"|\s*[-*+] `?[\w./~-]+\.md`?(?:$|:| [-—–])"
)
_FRAME = re.compile(r"\s*(?:$|#|<!--|[|:\s-]+$)")
_LIST_NAMES = frozenset(("toc", "summary", "contents", "sidebar", "log", "overview", "index"))


def is_blank_form(name: str, title: str, text: str) -> bool:
    """`name` has the file's folder and its name, with no ending."""
    folder, _, stem = name.rpartition("/")
    if _BLANK_TITLE.match(title):
        return True
    named = set(words(stem))
    if not (named & _FORM_WORDS or folder.strip("_.").lower() in _FORM_WORDS):
        return False
    if all(map(_KINDS.fullmatch, named - _FORM_WORDS)):
        return True
    is_numbered = any(digit in stem for digit in "123456789")
    return not is_numbered and len(_PLACEHOLDER.findall(_CODE.sub("", text))) >= _FEW_PLACEHOLDERS


def is_list_of_links(name: str, text: str) -> bool:
    """One with a fact of its own is a record, unless it is named as a list: then that is its introduction."""
    lines = [line for line in text.split("\n") if not _FRAME.match(line)]
    own = [line for line in lines if not _ENTRY.match(line)]
    if not _LIST_NAMES.isdisjoint(words(name.rpartition("/")[2])):
        return 2 * len(own) < len(lines)
    if len(own) > 1 or (own and not own[0].startswith("|")):  # a table's first row is no fact
        return False
    return len(lines) - len(own) >= (1 if name.lower().endswith("/memory") else _FEW_LINKS)
