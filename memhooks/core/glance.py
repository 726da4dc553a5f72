"""A hook lives for a moment, so it asks the disk each question once. Commands and servers ask every time."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])

_answers: dict[tuple[object, ...], object] | None = None


def begin() -> None:
    """Only for a process that ends with its hook."""
    global _answers
    _answers = {}


def once_in_a_hook(function: F) -> F:
    """For what no hook changes. The arguments must be positional and hashable, and callers share the result."""

    def remembering(*arguments: object) -> object:
        if _answers is None:
            return function(*arguments)
        if (key := (function, arguments)) not in _answers:
            _answers[key] = function(*arguments)
        return _answers[key]

    return remembering  # type: ignore[return-value]
