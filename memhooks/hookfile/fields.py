"""From a YAML tree to checked fields. A bad value costs only itself."""

import re
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from memhooks.hookfile import model, repair, text_of
from memhooks.hookfile.model import Frontmatter, Table, When
from memhooks.hookfile.nodes import Node
from memhooks.hookfile.problems import Problem, UnreadableError, quoted

_KEYWORDS = ("schema", "inherits", "anchors", "memory_types", "connection_types")
_FRACTIONS = ("priority", "salience")
_OPTION_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_INTEGER = re.compile(r"[-+]?(?:0|[1-9]\d{0,17})")
_DECIMAL = re.compile(r"[-+]?(?:\d{1,18}\.\d*|\.\d+)(?:[eE][-+]?\d{1,2})?|[-+]?\d[eE][-+]\d{1,2}")
_RESTRICTIONS = ("inherits", "exclude", "sensitivity")
_MAX_FIELDS = 20
_MAX_LINES = 1000
_TOP_LEVEL_KEY = re.compile(r"(\w[\w -]{0,60}):")
_CONFLICT_LINE = re.compile(r"([<=>|])\1{6}")


class FieldReader:
    """Reads mappings into plain data, and gathers `problems` and the `lines` of the top-level list entries."""

    def __init__(self) -> None:
        self.problems: list[Problem] = []
        self.lines: dict[tuple[str, str], int] = {}

    def table(self, node: Node, table: type[Table] = Frontmatter) -> dict[str, Any]:
        """The valid fields of one mapping, under their right names."""
        fields: dict[str, Any] = {}
        for name, child in node.pairs or []:
            key = self._key(name, table)
            if key is None or child.is_empty or (value := self._value(key, child, table)) is None:
                continue
            fields[key] = self._repeated(key, fields[key], value, name.line) if key in fields else value
        return fields

    def entries(self, key: str, node: Node, table: type[Table] = Frontmatter) -> list[Any]:
        """The valid entries of one list. A lone value is a list of one."""
        found = []
        for child in [node] if node.items is None else node.items:
            if child.items is not None:
                found += self.entries(key, child, table)
            elif (entry := self._entry(key, child, table)) is not None:
                found.append(entry)
                if table is Frontmatter:
                    self.lines.setdefault((key, text_of(entry)), child.line)
        return found

    def _key(self, name: Node, table: type[Table]) -> str | None:
        typed = name.text or ""
        key = model.meant(typed, table)
        if key and key != model.normal(typed) and typed != "text":  # older notes have `text` for `name`
            right = "`when: {roles: [...]}`" if key == "when" else f"`{key}`"
            self._warn(name.line, "unknown-key", f"unknown key {quoted(typed)} was read as `{key}`", f"write {right}")
        elif not key and not typed.lower().startswith("x-"):
            near = model.nearest(typed, table)
            fix = f"did you mean `{near}`?" if near else "remove it, or start it with `x-` if another tool reads it"
            self._warn(name.line, "unknown-key", f"unknown key {quoted(typed)} is ignored", fix)
        return key

    def _value(self, key: str, node: Node, table: type[Table]) -> Any:
        if key in model.LISTS:
            return self.entries(key, node, table)
        if key == "when":
            return self.table(node, When) if node.pairs is not None else {"roles": self.entries("roles", node, When)}
        if key == "backends":
            return self._backends(node)
        if node.items and len(node.items) == 1:
            node = node.items[0]
        if node.text is not None:
            return self._checked(key, node, table)
        self._fail(node.line, f"`{key}` takes one value", "write it after the colon, in quotes if it has brackets")
        return "unreadable" if key == "sensitivity" else None  # a label that no config allows

    def _entry(self, key: str, node: Node, table: type[Table]) -> Any:
        if node.text is not None:
            return self._checked(key, node, table) if node.text.strip() else None
        if entry_table := model.ENTRIES.get(key):
            main = model.keys_of(entry_table)[0]
            if main in (entry := self.table(node, entry_table)):
                return entry
            self._fail(node.line, f"an entry of `{key}` has no `{main}`", "add one, or put the whole entry in quotes")
        else:
            self._fail(node.line, f"an entry of `{key}` is a mapping", "write it as text, in quotes")
        return None

    def _checked(self, key: str, node: Node, table: type[Table]) -> Any:
        text = _respelled(key, (node.text or "").strip())
        try:
            if key in model.LISTS:
                return _validator(table, key).validate_python([text])[0]
            return _validator(table, key).validate_python(text)
        except ValidationError as error:
            fix = error.errors()[0]["msg"].replace("Input should be", "write").replace("'", "`")
        fix = "write a number from 0 to 1" if key in _FRACTIONS else "write true or false" if key == "inherits" else fix
        self._fail(node.line, f"`{key}` cannot be {quoted(node.text or '')}", fix)
        return None

    def _backends(self, node: Node) -> dict[str, Any]:
        options = self._options(node) if node.pairs is not None else {"": False}
        valid = {name: value for name, value in options.items() if value is None or isinstance(value, dict)}
        if len(valid) < len(options):
            self._fail(node.line, "`backends` takes options by backend name", "write such as `mem0: {top_k: 4}`")
        return valid

    def _options(self, node: Node) -> Any:
        """Free-form data. Only here do plain scalars become numbers and booleans."""
        if node.items is not None:
            return [self._options(item) for item in node.items]
        if node.pairs is not None:
            options: dict[str, Any] = {}
            for name, child in node.pairs:
                key, value = name.text or "", self._options(child)
                options[key] = self._repeated(key, options[key], value, name.line) if key in options else value
            return options
        text = node.text or ""
        if not node.is_plain:
            return text
        if _INTEGER.fullmatch(text):
            return int(text)
        if _DECIMAL.fullmatch(text):
            return float(text)
        return None if node.is_empty else _OPTION_WORDS.get(text.lower(), text)

    def _repeated(self, key: str, earlier: Any, later: Any, line: int) -> Any:
        if type(earlier) is type(later) and type(later) in (list, dict):
            self._warn(line, "duplicate-key", f"{quoted(key)} is written twice, and both were read", "join the two")
            return earlier + later if isinstance(earlier, list) else earlier | later
        if earlier == later:
            return later
        self._warn(line, "duplicate-key", f"{quoted(key)} is written twice with different values", "keep one")
        # Where the key restricts, the stricter reading holds.
        return False if key == "inherits" else f"{earlier}, {later}" if key == "sensitivity" else later

    def _warn(self, line: int, code: str, cause: str, fix: str) -> None:
        self.problems.append(Problem("warning", line, code, cause, fix))

    def _fail(self, line: int, cause: str, fix: str) -> None:
        self.problems.append(Problem("error", line, "bad-value", cause, fix))


def _respelled(key: str, text: str) -> str:
    if key in _FRACTIONS:
        percent = re.fullmatch(r"(\d{1,3}) ?%", text)
        return str(int(percent[1]) / 100) if percent else text.replace(",", ".")
    if key == "anchors" and text.lower() in ("false", "no"):  # what YAML 1.1 tools make of `off`
        return "off"
    return text.lower() if key in _KEYWORDS else text


@cache
def _validator(table: type[Table], key: str) -> TypeAdapter[Any]:
    field = next(field for name, field in table.model_fields.items() if key == (field.alias or name))
    return TypeAdapter(field.rebuild_annotation())


def restrictions(lines: list[str]) -> dict[str, Any]:
    """What broken frontmatter still forbids, each field read on its own: a slip must not let in what it keeps out."""
    pieces: list[list[str]] = [[]]
    for line in lines:
        if match := _TOP_LEVEL_KEY.match(line):
            pieces.append([line] if model.meant(match[1]) in _RESTRICTIONS else [])
        elif 0 < len(pieces[-1]) < _MAX_LINES and not _CONFLICT_LINE.match(line):
            pieces[-1].append(line)
    pairs = [pair for piece in list(filter(None, pieces))[:_MAX_FIELDS] for pair in _legible_part(piece)]
    return FieldReader().table(Node(1, pairs=pairs))


def _legible_part(piece: list[str]) -> list[tuple[Node, Node]]:
    """One field as it is, or else without its brackets and quotes, or else only up to its first fault."""
    bare = [re.sub(r"""[][{}"']""", "", line) for line in piece]
    attempts = [piece, bare]
    while attempts:
        lines = attempts.pop(0)
        try:
            return (repair.load(lines) or Node(1)).pairs or []
        except UnreadableError as error:
            if lines is piece:
                attempts.append(bare[: max(error.problem.line - 1, 1)])
    return []
