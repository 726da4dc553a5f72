"""Reading values out of a reply, whose shape is never taken on trust."""

from __future__ import annotations

from datetime import UTC, datetime

from memhooks_adapters.base import BackendError
from memhooks_adapters.web import UNSENT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Record = dict[str, Any]

_MAX_RECORDS = 1000
_MILLISECONDS_FROM = 1e11  # as seconds, this would be the year 5138


def at(value: Any, path: str) -> Any:
    """What a dotted path such as `data.hits.0` leads to, or None. The empty path is the value itself."""
    for step in filter(None, path.split(".")):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def items(reply: Any, path: str = "") -> list[Any]:
    """The list at a path. A reply without it is a fault, and must not pass for "found nothing"."""
    if reply is UNSENT:
        return []
    if not isinstance(found := at(reply, path), list):
        raise BackendError(f"the reply has an unexpected shape: no list at `{path or '.'}`")
    return found[:_MAX_RECORDS]


def records(reply: Any, path: str = "") -> list[Record]:
    return [item for item in items(reply, path) if isinstance(item, dict)]


def text(value: Any) -> str:
    return str(value) if isinstance(value, str | int) else ""


def texts(value: Any) -> list[str]:
    """A list of strings; one string counts as a list of one."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item]


def number(value: Any) -> float | None:
    return value if isinstance(value, int | float) and value == value else None


def day(value: Any) -> str | None:
    """YYYY-MM-DD from an ISO date, or from seconds or milliseconds since the epoch."""
    try:
        if isinstance(value, int | float):
            return datetime.fromtimestamp(value / (1000 if value > _MILLISECONDS_FROM else 1), UTC).date().isoformat()
        return datetime.fromisoformat(text(value)[:10]).date().isoformat()
    except (ValueError, OverflowError, OSError):
        return None


def moment(seconds: float | None) -> str | None:
    """Seconds since the epoch as the servers take them."""
    return None if seconds is None else datetime.fromtimestamp(max(seconds, 0), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
