"""Frontmatter as people type it, rewritten line for line as the YAML that they meant.

YAML alone cuts `- Why was PR #412 reverted?` at the `#`, and folds a bullet that is one space off into the one
above, both without a word. Knowing which keys take text and which take lists settles such cases. What is not ours
to know (`backends`, unknown keys) passes through as written.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from memhooks.hookfile import model, nodes, scalars
from memhooks.hookfile.layout import indent_of
from memhooks.hookfile.model import Frontmatter, Table, When
from memhooks.hookfile.problems import UnreadableError, quoted

_TAB_WIDTH = 4
_KEY = re.compile(r"""(["']?)(<<|\w[\w .-]{0,60}?)\1\s{0,20}(?:(:)(?=\s|$)|[:：=])\s*""")
_BULLET = re.compile(r"(?:[-*+•◦▪–—]|\d{1,3}[.)])(?:\s+|$)")
_TIGHT_BULLET = re.compile(r"[-•](?!-)")


@dataclass(frozen=True)
class _Row:
    """A line that is not blank, or what is left of it after a bullet or key."""

    index: int
    indent: int
    text: str

    @property
    def is_comment(self) -> bool:
        return self.text.startswith("#")

    def after(self, prefix: re.Match[str]) -> "_Row":
        return _Row(self.index, self.indent + prefix.end(), self.text[prefix.end() :])

    def field(self, table: type[Table]) -> tuple[str, str | None, "_Row"] | None:
        """The key as typed, the key meant and the value, if this row starts a field."""
        match = _KEY.match(self.text)
        if not match or not (match[3] or model.normal(match[2]) in model.keys_of(table)):
            return None
        return match[2], model.meant(match[2], table), self.after(match)


def load(lines: Sequence[str]) -> nodes.Node | None:
    """The tree that these lines were meant as, or None if they hold nothing. Raises UnreadableError."""
    rows = [_row(index, line) for index, line in enumerate(lines) if line.strip()]
    if len(rows) > nodes.MAX_VALUES:
        raise nodes.too_many(rows[nodes.MAX_VALUES].index + 1)
    start = next((position for position, row in enumerate(rows) if not row.is_comment), None)
    if start is None or not rows[start].field(Frontmatter):
        return nodes.load("\n".join(lines))
    writer = _Writer(lines)
    writer.mapping(rows[start:], Frontmatter, "")
    return nodes.load("\n".join(writer.output) + "\n")


def plain_fields(lines: Sequence[str]) -> dict[str, str | list[str]]:
    """Each `key: text`, or `key:` with its bullets, for frontmatter whose keys are not a hook file's.

    Values are read as a cue is, so that a `#tag` is no comment.
    """
    fields: dict[str, str | list[str]] = {}
    bullets: list[str] = []
    key = ""
    for line in filter(None, map(str.strip, lines)):
        if key and (bullet := _BULLET.match(line) or _TIGHT_BULLET.match(line)):
            bullets.append(scalars.without_comment(line[bullet.end() :], "query"))
            fields[key] = bullets
        elif (field := _KEY.match(line)) and ":" in field[0]:
            key, bullets = field[2], []
            fields[key] = scalars.without_comment(line[field.end() :], "query").strip("[]")
        elif not line.startswith("#"):
            key = ""
    return fields


def _row(index: int, line: str) -> _Row:
    return _Row(index, len(indent_of(line).expandtabs(_TAB_WIDTH)), line.strip())


class _Writer:
    """Each method writes some rows to `output`; `lead` is what goes in front of the first of them."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.output = [""] * len(lines)
        text = "\n".join(lines)
        self._aliases = set(re.findall(r"&([\w-]+)", text)) & set(re.findall(r"(?m)\*([\w-]+) *(?:$|[,\]}#])", text))

    def mapping(self, rows: list[_Row], table: type[Table], lead: str) -> None:
        for first, *below in _fields(rows, table):
            field = first.field(table)
            if not field:
                raise _stray(first)
            typed, key, value = field
            self._field(f"{lead}{typed}: ", key, first.indent, value, below)
            lead = " " * len(lead)

    def _field(self, lead: str, key: str | None, column: int, value: _Row, below: list[_Row]) -> None:
        margin = len(lead) - len(lead.lstrip(" -"))
        content = [row for row in below if not row.is_comment]
        inline = "" if value.is_comment and not value.text[1:2].isdigit() else value.text
        if key in model.LISTS and content and scalars.without_comment(inline) in ("", "[]"):
            if content[0].text[0] not in "[{":
                self.output[value.index] = lead
                return self._list(below[below.index(content[0]) :], key, column, " " * margin + "  - ")
        elif key == "when" and not inline and content and content[0].field(When):
            self.output[value.index] = lead
            return self.mapping(below[below.index(content[0]) :], When, " " * (margin + 2))
        if key in (None, "backends", "when"):
            return self._verbatim(lead, value, below, margin - column)
        return self._value(lead, key, replace(value, text=inline), below, column)

    def _list(self, rows: list[_Row], key: str, column: int, lead: str) -> None:
        table = model.ENTRIES.get(key)
        for first, *below in _entries(rows, key):
            bullet = _BULLET.match(first.text) or _TIGHT_BULLET.match(first.text)
            if not bullet and first.indent <= column:
                raise _stray(first)
            value = first.after(bullet) if bullet else first
            while below and not scalars.without_comment(value.text):
                value, *below = below
            if not (table and self._entry_mapping(value, below, table, lead)):
                self._value(lead, key, value, below, first.indent)

    def _entry_mapping(self, value: _Row, below: list[_Row], table: type[Table], lead: str) -> bool:
        """Write the entry as a mapping if it is one. `Retry: why twice?` only looks like one."""
        main = model.keys_of(table)[0]
        own = value.field(table)
        if not own and scalars.runs_on(value.text):
            return False
        others = [field[1] for row in below if (field := row.field(table))]
        if own and (own[1] == main or own[0] == "<<" or main in others or (own[1] and not own[2].text.endswith("?"))):
            self.mapping([value, *below], table, lead)
        elif any(others):  # settings below a bare question or name
            self.mapping([replace(value, text=f"{main}: {value.text.removesuffix(':')}"), *below], table, lead)
        else:
            return False
        return True

    def _value(self, lead: str, key: str, value: _Row, below: list[_Row], column: int) -> None:
        """Write a field's value, or one entry of a list, whose key or bullet stood at `column`."""
        is_entry = lead.endswith("- ")
        written = self._rewritten(key, is_entry, value, below, column)
        if written is None:
            margin = len(lead) - (len("- ") if is_entry else len(lead.lstrip(" -")))
            self._verbatim(lead, value, below, margin - column)
        else:
            self.output[value.index] = lead + written

    def _rewritten(self, key: str, is_entry: bool, value: _Row, below: list[_Row], column: int) -> str | None:
        """The value as one line of YAML, or None if it is YAML already."""
        is_list = key in model.LISTS and not is_entry
        continued = [row for row in below if not row.is_comment]
        text = " ".join(scalars.without_comment(row.text, key) for row in [value, *continued]).strip()
        is_one_line_list = is_list and not continued and text.startswith("[") and text.endswith("]")
        whole = "\n ".join(row.text for row in [value, *below] if row.text)
        if not is_one_line_list and scalars.is_yaml(whole, self._aliases):
            return None
        for row in continued:
            if (is_list and _BULLET.match(row.text)) or (row.indent <= column and row.text != "]"):
                raise _stray(row)
        if text in ("", "~", "null") and not is_entry and key not in ("query", "name"):
            return ""
        return scalars.one_line_list(text, self._aliases, key in model.QUESTIONS) if is_list else scalars.scalar(text)

    def _verbatim(self, lead: str, value: _Row, below: list[_Row], shift: int) -> None:
        self.output[value.index] = lead + value.text
        for row in below:
            self.output[row.index] = " " * max(row.indent + shift, 0) + row.text.replace(":\u00a0", ": ")


def _fields(rows: list[_Row], table: type[Table]) -> list[list[_Row]]:
    """The rows of a mapping, field by field. A known key that is a little off still starts one."""
    groups: list[list[_Row]] = []
    inner = 0.0  # rows indented this far belong to the field above
    for row in rows:
        field = row.field(table)
        if not groups or (field and (row.indent <= groups[-1][0].indent or (field[1] and row.indent < inner))):
            groups.append([row])
            value = scalars.without_comment(field[2].text) if field else ""
            inner = -1 if not value else 0 if scalars.runs_on(value) else float("inf")
            continue
        groups[-1].append(row)
        if inner < 0 and not row.is_comment:
            inner = row.indent
    return groups


def _entries(rows: list[_Row], key: str) -> list[list[_Row]]:
    """The rows of a list, entry by entry, whatever their bullets and however unevenly they are indented."""
    table = model.ENTRIES.get(key)
    groups: list[list[_Row]] = []
    is_open = is_finished = False
    for row in rows:
        if row.is_comment:
            groups[-1].append(row)
            continue
        bullet = _BULLET.match(row.text)
        field = (row.after(bullet) if bullet else row).field(table) if table else None
        depth = row.indent - groups[-1][0].indent if groups else 0
        if not groups:
            starts = True
        elif depth > 0:
            starts = bool(bullet) and not is_open and (depth == 1 or is_finished)
        elif bullet or _TIGHT_BULLET.match(row.text):
            starts = True
        else:
            has_bullet = _BULLET.match(groups[-1][0].text)
            starts = not (field and field[1]) and row.text[0] not in "]}" and bool(has_bullet or is_finished)
        if starts:
            groups.append([])
            is_open = False
        groups[-1].append(row)
        value = field[2].text if field else row.text[bullet.end() if bullet else 0 :]
        is_open = is_open or (bool(starts or field) and scalars.runs_on(value))
        is_finished = key not in model.QUESTIONS or scalars.without_comment(value, key).endswith(tuple("?？.\"'"))
    return groups


def _stray(row: _Row) -> UnreadableError:
    fix = "write `key: value` or `- entry` under a key with no value, or move it below the closing `---`"
    return UnreadableError(row.index + 1, "syntax", f"{quoted(row.text)} belongs to no key", fix)
