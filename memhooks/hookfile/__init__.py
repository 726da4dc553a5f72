"""The text of one hook file: parse it, repair it, lint it and edit it. A cached hook imports only this file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def text_of(entry: str | dict[str, Any]) -> str:
    """The question or name of a list entry, which is written as a string or as a mapping."""
    return entry if isinstance(entry, str) else str(entry.get("query", entry.get("name")))
