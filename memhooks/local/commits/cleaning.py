"""What an author wrote, without the pull request form around it, its HTML, and what bots add."""

import html
import re
from collections.abc import Container, Iterator

_MAX_CHARS = 200_000
_MAY_HAVE_MARKUP = re.compile(
    r"<[!/]|<(?:br|img|hr)\b|\[[ xX]\]|!\[|\n#+ |\]\(http|updated-dependencies:|ependabot|ACKs"
)
_CODE = re.compile(r"^ {0,3}(```|~~~).*?^ {0,3}\1|`[^`\n]+`|(?<=\n\n)(?:(?: {4}|\t)[^\n]*\n?)+", re.DOTALL | re.M)
_HELD = re.compile("\0(\\d+)\0")
# Bots put their part of a description between two comments.
_BOTS_PART = re.compile(
    r"<!--[^>]{0,80}(?:auto-generated|(?:summary|description|bot)[ _:-](?:start|begin)|CURSOR_SUMMARY|ELLIPSIS_HIDDEN)"
    r"[^>]{0,80}-->.{0,20000}?<!--[^>]{0,80}(?:\bend\b|_end\b|/CURSOR_SUMMARY|ELLIPSIS_HIDDEN)[^>]{0,80}-->",
    re.DOTALL | re.IGNORECASE,
)
_COMMENT = re.compile(r"^ {0,3}<!--.*?(?:-->|\Z)|<!--[^\n]{0,500}?-->(?= *$)", re.DOTALL | re.MULTILINE)
_BOTS_DETAILS = re.compile(
    r"<details>\s*<summary>(?:<\w+>)?(?:release notes|changelog|commits|maintainer changes|[\w ]*bot commands)"
    r"[\w ]*(?:</\w+>)?</summary>.*?(?:</details>|\Z)",
    re.DOTALL | re.IGNORECASE,
)
# Each runs from its first words to the end of the message, or to the trailers and squashed commits that follow.
_BOTS_TAIL = re.compile(
    r"^(?:This (?:PR|MR) contains the following updates:|Dependabot will (?:resolve|merge)|updated-dependencies:"
    r"|#+ Summary by (?:CodeRabbit|Sourcery|cubic)|<h\d>Snyk has created this PR)"
    r".*?(?=^\* [^\n]*\n\n|^[\w-]+-[bB]y: |^\.\.\.$|\Z)(?:\.\.\.)?",
    re.DOTALL | re.MULTILINE,
)
_BOTS_LINE = re.compile(
    r"^(?:- \[(?:Release notes|Changelog|Commits|Upgrade guide)\]\(|\[//\]: #|[-*] `?@dependabot ).*\n?", re.MULTILINE
)
# A merge script lists the branch's commits above the description, and the approvals below it.
_MERGE_SCRIPTS = re.compile(
    r"^(?:[0-9a-f]{7,64} [^\n]*\n)+\nPull request description:$|^(?:ACKs for (?:top )?commit|Top commit has no ACKs).*",
    re.DOTALL | re.MULTILINE,
)
_IMAGE = re.compile(r"\[!\[[^\]]{0,200}\]\([^)\s]*\)\]\([^)\s]*\)|!\[[^\]]{0,200}\]\([^)\s]*\)")
_TAG = re.compile(
    r"</?(a|b|i|p|em|strong|code|pre|sub|sup|kbd|div|span|details|summary|blockquote|[uo]l|li|h[1-6]|table|thead|tbody"
    r"|t[rdh]|picture|video)(?:\s[^<>]*)?>|^ *<(?:[bh]r ?/?|img\s[^<>]*)> *$",
    re.MULTILINE,
)
_OPENS_WITH_TAG = re.compile(r"^ {0,3}<(?:br|(\w+)[ >])", re.MULTILINE)
_BOX = re.compile(r"\s*[-*+] \[([ xX])\] *(.*)")
_PLEDGE = re.compile(r"(?i)(?:I|I've|my (?:code|changes?|PR))\b")
_HEADING = re.compile(r"(#{1,6}) +\S|\*\*[^*]+\*\*:?$")
_CHECKLIST = re.compile(r"(?i)check ?list|before (?:merging|submitting)|(?:type|kind) of (?:change|PR)")
_BLANK_LINES = re.compile(r"\n\s*\n")
_RULES = ("---", "***", "___")


def authors_words(text: str, form: Container[str] = ()) -> str:
    """`form` has the lines of the project's own forms, each as `form_line` gives it. Code stays as it is."""
    if not (form or _MAY_HAVE_MARKUP.search(text)):
        return text
    held: list[str] = []

    def hold(code: re.Match[str]) -> str:
        held.append(code[0].rstrip("\n"))
        return f"\0{len(held) - 1}\0" + code[0][len(held[-1]) :]

    def restored(part: str) -> str:
        return _HELD.sub(lambda mark: held[int(mark[1])], part)

    before = text[:_MAX_CHARS].replace("\r\n", "\n").replace("\0", "")
    before = _CODE.sub(hold, _BOTS_LINE.sub("", _MERGE_SCRIPTS.sub("", before)))
    left = before
    for pattern in (_BOTS_PART, _COMMENT, _BOTS_DETAILS, _BOTS_TAIL, _IMAGE):
        left = pattern.sub("", left)
    lines = [line for line in _without_boxes(_without_tags(left)) if not (form and form_line(restored(line)) in form)]
    left = "\n".join(_without_empty_sections(lines))
    return restored(left if left == before else _BLANK_LINES.sub("\n\n", left)).strip()


def form_line(line: str) -> str:
    """The same for a line of a form however its box is ticked."""
    box = _BOX.match(line)
    return " ".join((box[2] if box else line).split())


def _without_tags(text: str) -> str:
    """Only where HTML is the markup: a sentence about `<div>` neither opens a line with it nor closes it."""
    if not any(not tag[1] or tag[1] == "img" or f"</{tag[1]}>" in text for tag in _OPENS_WITH_TAG.finditer(text)):
        return text
    plain = _TAG.sub(lambda tag: "" if not tag[1] or f"</{tag[1]}>" in text else tag[0], text)
    return html.unescape(plain) if plain != text else text


def _without_boxes(text: str) -> Iterator[str]:
    """A ticked box stays if it may be the author's own account of the work."""
    in_checklist = False
    for line in text.split("\n"):
        if _HEADING.match(line):
            in_checklist = bool(_CHECKLIST.search(line))
        box = _BOX.match(line)
        if not box or not (box[1] == " " or in_checklist or _PLEDGE.match(box[2])):
            yield line


def _without_empty_sections(lines: list[str]) -> list[str]:
    kept: list[str] = []
    next_level = 1  # of the heading that follows with no text before it, or 0
    for number, line in reversed([*enumerate(lines)]):
        heading = _HEADING.match(line) if number else None
        level = len(heading[1] or "######") if heading else 0
        if next_level and (line.strip() in _RULES or (heading and heading[1] and next_level <= level)):
            continue
        if line.strip():
            next_level = level
        kept.append(line)
    return kept[::-1]
