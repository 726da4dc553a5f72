"""Where a hook file's frontmatter and marked blocks lie, and what in its lines must not be read.

Every function takes `lines`: `core.files.decode(data).split("\\n")`, or the same lines with their ends kept.
Positions are indexes into that list, so a line's number is its index plus one.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from frontmatter.default_handlers import YAMLHandler

from memhooks.core.redact import PRIVATE_CUT, printable, private_spans, strip_private
from memhooks.hookfile.model import Frontmatter, keys_of, normal

ANCHORS, NOTES = "auto", "notes"
_MARKER = re.compile(r"\s*<!--\s*memhooks:(auto|notes):(start|end)\s*-->\s*", re.IGNORECASE)
_AUTOCORRECTED_RULE = re.compile(r"-?[—–][—–-]*")
_FENCE = re.compile(r" {0,3}(`{3,}(?=[^`]*$)|~{3,})")
_KEY = re.compile(r"([A-Za-z][\w -]{0,40}):")
_YAML_LINE = re.compile(r"\s|$|[#\]}-]|[*+•] |[\w-]+ *:")
_CONFLICT = re.compile(r"(?:<{7}|>{7})(?:\s|$)")
_MAX_TITLE_LINES = 10
_BINARY_SHARE = 0.05
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_COPIED_FENCE = re.compile(r"`{3,}(?:ya?ml|md|markdown)? *")


@dataclass(frozen=True)
class Frame:
    """`opening` and `closing` are the two `---` lines, each None if missing; `yaml` is the lines between them.

    With no frontmatter, `yaml` is empty and both are None. The body is `lines[body:]`, and also any title that
    stands above `opening`.
    """

    opening: int | None
    yaml: range
    closing: int | None

    @property
    def body(self) -> int:
        return self.yaml.stop if self.closing is None else self.closing + 1

    @property
    def has_frontmatter(self) -> bool:
        return self.opening is not None or bool(self.yaml)


@dataclass(frozen=True)
class Block:
    """A marked block of `kind` ANCHORS or NOTES. `start` is its start marker, and `content` the lines after that.

    `end` is its end marker. Where that is missing it is None, and the content runs to the next block or the end.
    """

    kind: str
    start: int
    content: range
    end: int | None


def marker(kind: str, edge: str) -> str:
    """The line that makes the "start" or "end" of a block."""
    return f"<!-- memhooks:{kind}:{edge} -->"


def frame(lines: Sequence[str]) -> Frame:
    """Find the frontmatter, even below blank lines or a title, or with a `---` left out."""
    first = next((index for index, line in enumerate(lines) if line.strip()), None)
    if first is None:
        return Frame(None, range(0), None)
    if _is_rule(lines[first].strip()):
        return _from_opening(lines, first)
    if lines[first][0].islower() and _starts_with_field(lines, first):
        end = _end_of_yaml(lines, first)
        return Frame(None, range(first, end), end if end < len(lines) and _is_rule(lines[end]) else None)
    for index in range(first, min(first + _MAX_TITLE_LINES, len(lines))):
        if index > first and _FENCE.match(lines[index]):
            break  # an example in the prose; a fence on the first line came with a paste
        if _is_rule(lines[index]) and _starts_with_field(lines, index + 1):
            found = _from_opening(lines, index)
            if found.closing is not None:
                return found
    return Frame(None, range(0), None)


def blocks(lines: Sequence[str], start: int = 0) -> list[Block]:
    """The marked blocks from index `start` on (pass `Frame.body`). A marker counts alone on a line, outside code."""
    found: list[Block] = []
    for index in outside_code(lines, start):
        if not (match := _MARKER.fullmatch(lines[index])):
            continue
        kind, is_start = match[1].lower(), match[2].lower() == "start"
        if found and found[-1].content.stop > index:
            last = found.pop()
            found.append(Block(last.kind, last.start, range(last.start + 1, index), None if is_start else index))
        if is_start:
            found.append(Block(kind, index, range(index + 1, len(lines)), None))
    return found


def conflict_marker(lines: Sequence[str]) -> int | None:
    """The first line that an unfinished git merge left."""
    return next((index for index in outside_code(lines) if _CONFLICT.match(lines[index])), None)


def outside_code(lines: Sequence[str], start: int = 0) -> Iterator[int]:
    """The lines that are not in a fenced code block. A fence that never closes hides nothing."""
    fence, opened = "", 0
    for index in range(start, len(lines)):
        if fence:
            if lines[index].strip().startswith(fence) and not lines[index].strip().strip(fence[0]):
                fence = ""
        elif match := _FENCE.match(lines[index]):
            fence, opened = match[1], index
        else:
            yield index
    if fence:
        yield from range(opened, len(lines))


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _from_opening(lines: Sequence[str], opening: int) -> Frame:
    margin = indent_of(lines[opening])  # a whole file may have been pasted indented
    for index in range(opening + 1, len(lines)):
        if _is_rule(lines[index].removeprefix(margin)):
            return Frame(opening, range(opening + 1, index), index)
    return Frame(opening, range(opening + 1, _end_of_yaml(lines, opening + 1)), None)


def _end_of_yaml(lines: Sequence[str], start: int) -> int:
    """Where frontmatter that nothing closes gives way to Markdown."""
    end = start
    for index in range(start, len(lines)):
        line = lines[index]
        if _is_rule(line):
            return index
        is_heading = line.startswith("#") and not lines[index - 1].strip() and not _starts_with_field(lines, index)
        if is_heading or not _YAML_LINE.match(line):
            break
        if line.strip() and not line.startswith("#"):
            end = index + 1
    return end


def _starts_with_field(lines: Sequence[str], start: int) -> bool:
    """Whether the next line that is no comment holds one of our keys."""
    rest = (lines[index] for index in range(start, min(start + _MAX_TITLE_LINES, len(lines))))
    line = next((line for line in rest if line.strip() and not line.startswith("#")), "")
    match = _KEY.match(line)
    return bool(match and normal(match[1]) in keys_of(Frontmatter))


def _is_rule(line: str) -> bool:
    return bool(YAMLHandler.FM_BOUNDARY.match(line) or _AUTOCORRECTED_RULE.fullmatch(line.rstrip()))


def is_binary(text: str) -> bool:
    """A stray NUL from an export does not make a file binary."""
    return len(_CONTROL.findall(text)) > max(_BINARY_SHARE * len(text), 2)


def clean_lines(text: str) -> list[str]:
    return _without_outer_fence([_legible(line) for line in text.split("\n")])


def yaml_lines(lines: list[str], frame: Frame) -> list[str]:
    """The frontmatter, each line at its own index. Private spans of several lines, which `scrub` misses, are blank."""
    text = "\n".join([""] * frame.yaml.start + lines[frame.yaml.start : frame.yaml.stop])
    whole = "\n".join([text, *lines[frame.yaml.stop :]])
    kept, end = [], 0
    for start, stop in private_spans(whole, closed_only=True):
        if start < len(text) and "\n" in whole[start:stop]:
            last_line = text[text.rfind("\n", 0, stop) : stop]
            rest_of_comment = "#" if stop <= len(text) and last_line.lstrip()[:1] == "#" else ""
            kept.append(text[end:start] + "\n" * text.count("\n", start, stop) + rest_of_comment)
            end = stop
    return ("".join(kept) + text[end:]).split("\n")


def body_lines(lines: list[str], frame: Frame) -> list[str]:
    """The title above the frontmatter and the body below it, less private spans, even one that starts between them."""
    title, body = lines[: frame.opening or 0], "\n".join(lines[frame.body :])
    above = "".join(f"{line}\n" for line in lines[len(title) : frame.body])
    for start, stop in private_spans(above + body, closed_only=True):
        if start < len(above) < stop:
            body = PRIVATE_CUT + body[stop - len(above) :]
    return strip_private("\n".join([*title, body])).split("\n")


def _legible(line: str) -> str:
    """The line without terminal colours, and without characters that YAML refuses or takes for a line break."""
    return re.sub("[\n\ufffe\uffff]", " ", printable(line)).lstrip("\u200b")


def _without_outer_fence(lines: list[str]) -> list[str]:
    """Blank the code fence that came along when the file, or its frontmatter, was copied from a page."""
    found = frame(lines)
    fences = [index for index, line in enumerate(lines) if _COPIED_FENCE.fullmatch(line)]
    stray = {index for index in fences if index in found.yaml}
    if fences and fences[0] + 1 == found.opening:
        stray |= {fences[0], fences[-1]}
    return ["" if index in stray else line for index, line in enumerate(lines)]
