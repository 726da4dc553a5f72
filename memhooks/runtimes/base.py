"""What a runtime module provides. To add a runtime, write one such module and name it in `table`."""

from typing import Any, Protocol

from memhooks.core.event import Event


class Runtime(Protocol):
    """Modules satisfy this without importing it, since `typing` is too slow for a hook."""

    def read(self, payload: dict[str, Any]) -> Event | None:
        """The event that a hook's payload tells of; None if it holds nothing for us."""

    def reply(self, event: Event, text: str) -> str:
        """What to print so that the model sees `text`; empty if there is no text or no way to show it."""
