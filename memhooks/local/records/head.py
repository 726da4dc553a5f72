"""What a record says of itself at its top, in Markdown, MDX, reStructuredText or AsciiDoc: title, fields, notices."""

import re
from dataclasses import dataclass, field

_CHARS = 6000
_OPENING_LINES = 20
_NOT_TEXT = re.compile(
    r"^ {0,3}(```|~~~(?!~*$)).*?^ {0,3}\1|<!--.*?-->|\{/\*.*?\*/\}|^import [^\n]*['\"];?$|^\.\. _[^\n]*|^// [^\n]*"
    r"|^\[\[[\w-]+\]\]$",
    re.DOTALL | re.MULTILINE,
)
_UNDERLINED = re.compile(r"^(?:([=#*~^-])\1{2,}\n)? *(\w[^\n|]*)\n([=#*~^-])\3{2,} *$", re.MULTILINE)
_HEADING = re.compile(r"(#+|=+) +(.+?)[ #=]*$")
_LINK = re.compile(r"\[([^\]]{0,200})\]\([^)]{0,300}\)|`([^`<]{1,200}?) <[^>]*>`_*|\b(?:xref|link):\S+?\[([^\]]*)\]")
_MARKUP = re.compile(r"~~.*?~~|</?\w+[^<>]*>|:(?:doc|ref):|[*`]|(?<!\w)_+|_+(?!\w)")
_FIELD = re.compile(r"\W*([A-Za-z][A-Za-z _-]{1,24}?) *(?:::?|\|) *(.*)")
_TABLE_RULE = re.compile(r"[\s:|-]*-[\s:|-]*$")
_CALLOUT = re.compile(
    r"(?i)[>\s]*(?:(?::::+|!!!|\?\?\?) *\w+|\[!\w+\]|\.\. \w+::|\W*(?:note|warning|caution|important|update)\b\W*:)|>"
)
_SECTIONS = re.compile(
    r"(?i)[\d. ]*(?:status|date|context(?: and problem statement)?|decision|summary|abstract|background|motivation"
    r"|introduction|overview|problem(?: statement)?|metadata|table of contents)\W*$"
)
_FIELD_SECTIONS = ("status", "date")


@dataclass
class Head:
    title: str = ""  # empty if it opens with a table, a field or a section
    fields: dict[str, list[str]] = field(default_factory=dict)  # by name in lower case
    opening: list[str] = field(default_factory=list)  # the lines before the first section, without markup
    callouts: list[str] = field(default_factory=list)  # those of them that are set off


def read_head(text: str) -> Head:
    text = _UNDERLINED.sub(_as_heading, _NOT_TEXT.sub("", text[:_CHARS].replace("\r", "")))
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    head, section, in_callout = Head(), "", False
    for number, (line, above) in enumerate(zip(lines, ["", *lines], strict=False)):
        below = lines[number + 1] if number + 1 < len(lines) else ""
        if _TABLE_RULE.match(below) and len(_cells(line)) > 2:  # names of columns, not a name and its value
            continue
        heading = _HEADING.match(line)
        bare = plain(heading[2] if heading else line)
        named = _FIELD.match(bare)
        name = (named[1] if named else bare).lower().replace("-", " ").replace("_", " ")
        if name in _FIELD_SECTIONS and not (named and named[2]):
            section = name
        elif "|" in above and "|" in line and _TABLE_RULE.match(line):
            for column, value in zip(_cells(above), _cells(below), strict=False) if not section else ():
                head.fields.setdefault(column.lower(), []).append(value)
        elif heading and not (named and name in _FIELD_SECTIONS):
            is_title = not (head.title or section or _SECTIONS.match(bare)) and (not number or len(heading[1]) == 1)
            head.title, section = (heading[2], "") if is_title else (head.title, section if name == "" else "text")
            section = "" if name == "metadata" else section
        else:
            if named and (
                section != "text" or (name in _FIELD_SECTIONS and "|" not in line and name not in head.fields)
            ):
                head.fields.setdefault(name, []).append(named[2].strip("| "))
            if section in _FIELD_SECTIONS:
                head.fields.setdefault(section, []).append(bare)
            if section != "text" and len(head.opening) < _OPENING_LINES:
                marker = _CALLOUT.match(bare)
                head.opening.append(bare[marker.end() :] if marker else bare)
                if marker or in_callout or line.startswith(("**", "<")):
                    head.callouts.append(head.opening[-1])
                in_callout = bool(marker) and not head.opening[-1].strip() and line != ":::"
    if lines and not head.title and _is_prose(lines[0]):
        head.title = lines[0][:120].rstrip()
    return head


def plain(text: str) -> str:
    """Without emphasis, tags, links' targets, and what is struck out."""
    return _MARKUP.sub("", _LINK.sub(lambda link: "".join(link.groups("")), text)).strip()


def _as_heading(underlined: re.Match[str]) -> str:
    is_top = underlined[1] or underlined[3] in "=#" or not underlined.string[: underlined.start()].strip()
    return f"{'#' if is_top else '##'} {underlined[2]}"


def _cells(row: str) -> list[str]:
    return [plain(cell) for cell in row.strip("|").split("|")]


def _is_prose(line: str) -> bool:
    named = _FIELD.match(plain(line))
    is_field = named and (line[0] in "-*:" or named[1].lower() in _FIELD_SECTIONS)
    return not (is_field or line.startswith(("|", ":::", "!!!", "> [!", ".. ")) or _HEADING.match(line))
