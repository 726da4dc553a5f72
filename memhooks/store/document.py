"""A stored memory as the text of its file. docs/memories.md specifies the format."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# Words that YAML readers other than ours would not take as text.
_RESERVED = frozenset(["true", "false", "yes", "no", "on", "off", "null", "y", "n"])


def render(fields: Mapping[str, str | Sequence[str]], text: str) -> str:
    """Empty fields are left out."""
    lines = []
    for key, value in fields.items():
        if isinstance(value, str):
            lines += [f"{key}: {value if key == 'date' else _scalar(value)}"] if value else []
        elif value:
            lines += [f"{key}:", *(f"  - {_scalar(item)}" for item in value)]
    return "\n".join(["---", *lines, "---", text, ""])


def _scalar(value: str) -> str:
    """A printable value on one line, quoted only where it has to be."""
    is_plain = value[0].isalpha() and value.lower() not in _RESERVED and all(c.isalnum() or c in "_./-" for c in value)
    return value if is_plain else "'" + value.replace("'", "''") + "'"
