"""How we write an entry. Text always goes in double quotes, which every YAML reader takes as typed."""

import json
from typing import Any


def inline(value: Any, encoding: str) -> str:
    """A value on one line."""
    written = json.dumps(value, ensure_ascii=False)
    return "".join(character if _is_safe(character, encoding) else _escaped(character) for character in written)


def bullet(entry: Any, encoding: str) -> list[str]:
    """An entry of a block list, without indent."""
    if not isinstance(entry, dict):
        return [f"- {inline(entry, encoding)}"]
    first, *rest = (f"{key}: {inline(value, encoding)}" for key, value in entry.items())
    return [f"- {first}", *(f"  {line}" for line in rest)]


def _is_safe(character: str, encoding: str) -> bool:
    return character.isprintable() and bool(character.encode(encoding, "ignore"))


def _escaped(character: str) -> str:
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"
