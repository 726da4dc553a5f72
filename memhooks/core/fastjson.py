"""JSON for hooks. It uses the C half of the `json` module alone, which spares importing `re` and `enum`."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Options:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_float = parse_constant = float
    parse_int = int


def loads(text: str) -> Any:
    """The value that `text` holds; ValueError if it is not JSON."""
    text = text.strip("\ufeff \t\r\n")
    options: Any = _Options
    try:
        value, end = make_scanner(options)(text, 0)
    except (StopIteration, RecursionError, SystemError):  # SystemError: a syntax error while `json` is not loaded
        raise ValueError("not JSON") from None
    if end != len(text):
        raise ValueError("text after the JSON value")
    return value


def dumps(value: str | float | list[Any] | dict[str, Any] | None) -> str:
    """JSON as ASCII, which reads the same in any locale."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if value is None:
        return "null"
    if isinstance(value, int | float):
        return str(value).lower()
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return "{" + ", ".join(f"{dumps(key)}: {dumps(item)}" for key, item in value.items()) + "}"
