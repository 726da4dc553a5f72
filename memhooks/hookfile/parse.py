"""One hook file's bytes to its fields and its problems. `parse` never raises, and never touches the disk."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from memhooks.core.files import decode
from memhooks.core.redact import PRIVATE_CUT
from memhooks.hookfile import layout, nodes, repair, text_of
from memhooks.hookfile.fields import FieldReader, restrictions
from memhooks.hookfile.problems import Problem, UnreadableError, quoted

MAX_BYTES = 256 * 1024
AUTO_TAG = "memhooks:auto"
_BULLET = re.compile(r"[-*+][ \t]+(\S.*)")
_CODE_SPAN = re.compile(r"(`{1,9}+) ?(.+?) ?\1(?!`)")
_JSON_FENCE = re.compile(r"(?ims)^ *```+ *json *\n(.*?)(?:^ *```+ *$|\Z)")
_CODE_SPAN_OR_COMMENT = re.compile(r"(`[^`\n]++`)|<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}(?:[ \t].*)?$|^.+\n(?:={3,}|-{3,}) *$")


@dataclass
class HookFile:
    """What one file says, before any merging. Its text is as written, so scrub what you show.

    `fields` is the valid frontmatter as plain data under the right spellings, in the form of `model.Frontmatter`.
    Keys that are absent or empty are left out, and an entry stays a string or a mapping as written (`text_of`
    gives its text). Notes from marked blocks follow the other `recall_queries`, and a `memhooks:auto` query is not
    among them: its paths join those of the anchor blocks in `anchors`.

    `lines` gives the line, from 1, of each list entry by key and text: `("tags", "auth")`, `("anchors", "a/b.py")`.

    A file that `is_broken` is skipped. It has one problem, and `fields` holds only the `inherits`, `exclude` and
    `sensitivity` that are still legible.
    """

    source: str
    fields: dict[str, Any] = field(default_factory=dict)
    guidance: str = ""
    anchors: list[str] = field(default_factory=list)
    lines: dict[tuple[str, str], int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    is_broken: bool = False


def parse(data: bytes, source: str) -> HookFile:
    """Read a hook file in any common encoding. `source` is its root-relative name."""
    lines = layout.clean_lines(decode(data[:MAX_BYTES]))
    frame = layout.frame(lines)
    try:
        _refuse_unreadable(data, lines)
        reader = FieldReader()
        fields = reader.table(_frontmatter(lines, frame))
    except UnreadableError as error:
        kept = restrictions(lines[frame.yaml.start : frame.yaml.stop])
        return replace(unreadable(source, error.problem), fields=kept)
    file = HookFile(source, fields, lines=reader.lines, problems=reader.problems)
    file.problems += _framing_problems(lines, frame)
    _read_body(file, lines, frame, reader)
    _move_auto_queries(file)
    file.problems.sort(key=lambda problem: problem.line)
    return file


def unreadable(source: str, problem: Problem) -> HookFile:
    """A file that is skipped for this problem."""
    skipped = replace(problem, cause=f"{problem.cause}, so the file is skipped")
    return HookFile(source, problems=[skipped], is_broken=True)


def _refuse_unreadable(data: bytes, lines: list[str]) -> None:
    if len(data) > MAX_BYTES:
        fix = "shorten it, or split it among subdirectories"
        raise UnreadableError(1, "limit", f"larger than the limit of {MAX_BYTES // 1024} KiB", fix)
    if layout.is_binary(decode(data)):
        raise UnreadableError(1, "syntax", "binary data, or UTF-16 with no byte order mark", "save it as UTF-8")
    if (index := layout.conflict_marker(lines)) is not None:
        fix = "finish the merge: keep the lines you want, and delete the <<<<<<<, ======= and >>>>>>> lines"
        raise UnreadableError(index + 1, "conflict", "git conflict markers", fix)


def _frontmatter(lines: list[str], frame: layout.Frame) -> nodes.Node:
    node = repair.load(layout.yaml_lines(lines, frame))
    if node is None or node.is_empty:
        return nodes.Node(1)
    if node.pairs is None:
        fix = "put questions under `recall_queries:`, and prose below the closing `---`"
        raise UnreadableError(node.line, "syntax", "the frontmatter has no keys", fix)
    return node


def _framing_problems(lines: list[str], frame: layout.Frame) -> list[Problem]:
    for index in layout.outside_code(lines, frame.body):
        if lines[index].lstrip().startswith("recall_queries:"):
            cause, fix = (
                "`recall_queries` outside the frontmatter is only prose",
                "put it between the `---` lines on top",
            )
            return [Problem("warning", index + 1, "framing", cause, fix)]
    if not frame.has_frontmatter:
        return []
    if frame.opening is None:
        return [Problem("warning", frame.yaml.start + 1, "framing", "no `---` opens the frontmatter", "add one above")]
    if frame.closing is None:
        fix = f"add an unindented `---` after line {frame.yaml.stop}"
        return [Problem("warning", frame.opening + 1, "framing", "no `---` closes the frontmatter", fix)]
    return []


def _read_body(file: HookFile, lines: list[str], frame: layout.Frame, reader: FieldReader) -> None:
    visible = layout.body_lines(lines, frame)
    first_line = frame.body - (frame.opening or 0) + 1
    blocks = layout.blocks(visible)
    file.guidance = _guidance(visible, blocks)
    visible = ["" if line.strip() == PRIVATE_CUT else line for line in visible]  # a block holds data, not prose
    for block in blocks:
        if block.end is None:
            cause, fix = "this marked block never ends", f"add `{layout.marker(block.kind, 'end')}`"
            file.problems.append(Problem("warning", first_line + block.start, "framing", cause, fix))
        if block.kind == layout.ANCHORS:
            for path, index in anchors_in(visible, block):
                _add_anchor(file, path, first_line + index)
            continue
        try:
            notes = reader.entries("recall_queries", _notes(visible, block, first_line))
            file.fields.setdefault("recall_queries", []).extend(notes)
        except UnreadableError as error:
            file.problems.append(error.problem)


def _move_auto_queries(file: HookFile) -> None:
    cues = []
    for cue in file.fields.get("recall_queries", []):
        if isinstance(cue, str) or AUTO_TAG not in cue.get("tags", []):
            cues.append(cue)
            continue
        for resource in cue.get("resources", []):
            if isinstance(resource, str) or resource.get("kind", "file") == "file":
                _add_anchor(file, text_of(resource), file.lines["recall_queries", cue["query"]])
    file.fields = {key: value for key, value in (file.fields | {"recall_queries": cues}).items() if value != []}


def _add_anchor(file: HookFile, written: str, line: int) -> None:
    path = root_relative(written)
    if path is None:
        cause = f"the anchor {quoted(written)} is not a path in the repository"
        file.problems.append(Problem("warning", line, "dead-anchor", cause, "remove it"))
    elif ("anchors", path) not in file.lines:
        file.anchors.append(path)
        file.lines["anchors", path] = line


def _guidance(lines: Sequence[str], blocks: Sequence[layout.Block]) -> str:
    """The prose without marked blocks and HTML comments. Headings alone are no guidance."""
    marked = {index for block in blocks for index in range(block.start, block.content.stop + bool(block.end))}
    text = _without_comments([line.rstrip() for index, line in enumerate(lines) if index not in marked])
    has_words = any(character.isalnum() for character in _HEADING.sub("", text))
    return re.sub(r"\n{3,}", "\n\n", text).strip() if has_words else ""


def anchors_in(lines: Sequence[str], block: layout.Block) -> Iterator[tuple[str, int]]:
    """Each path in an anchor block as written, with the index of its line."""
    for text, index in _bullets(lines, block):
        if span := _CODE_SPAN.match(text):
            yield span[2], index
        elif " " not in text:
            yield text, index


def _notes(lines: Sequence[str], block: layout.Block, first_line: int) -> nodes.Node:
    """The entries of a notes block, where `lines[0]` is line `first_line` of the file. Raises UnreadableError."""
    line = first_line + block.start
    fence = _JSON_FENCE.search("\n".join(lines[index] for index in block.content))
    if not fence:
        return nodes.Node(line, items=[nodes.Node(first_line + index, text) for text, index in _bullets(lines, block)])
    try:
        return nodes.from_data(json.loads(fence[1].strip() or "[]"), line)
    except (ValueError, RecursionError):
        fix = "mend it, or move the notes to `recall_queries`"
        raise UnreadableError(line, "syntax", "the notes block is not valid JSON", fix) from None


def root_relative(path: str) -> str | None:
    """An anchor in its one spelling, or None if it points out of the repository or into `.git`."""
    path = path.replace("\\", "/")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if re.match(r"/|~/|[A-Za-z]:", path) or any(part.lower() in ("..", ".git") for part in parts):
        return None
    return "/".join(parts) or None


def _bullets(lines: Sequence[str], block: layout.Block) -> Iterator[tuple[str, int]]:
    return ((match[1].strip(), index) for index in block.content if (match := _BULLET.match(lines[index])))


def _without_comments(lines: list[str]) -> str:
    """In code, `<!--` is text."""
    prose = set(layout.outside_code(lines))
    masked = "\n".join(line if index in prose else "." * len(line) for index, line in enumerate(lines))
    text = "\n".join(lines)
    kept, start = [], 0
    for match in _CODE_SPAN_OR_COMMENT.finditer(masked):
        if not match[1]:
            kept.append(text[start : match.start()])
            start = match.end()
    return "".join(kept) + text[start:]
