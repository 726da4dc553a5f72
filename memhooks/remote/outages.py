"""Remembering that a backend failed, so that the next hooks do not wait for it again."""

from __future__ import annotations

import os
import time

from memhooks.core import state
from memhooks.core.files import remove

_FIRST_PAUSE = 30.0
_LONGEST_PAUSE = 600.0


class Outage:
    """The record for one subject, shared by all of the user's repositories. Each failure in a row doubles the pause."""

    def __init__(self, subject: str) -> None:
        self._path = os.path.join(state.user_dir("cache"), "outages", state.digest(subject))
        record: tuple[float, float, str] = state.load(self._path) or (0.0, 0.0, "")
        self._began, self._pause, self._cause = record

    def cause(self) -> str:
        """Why not to ask now; "" once it is time to try again."""
        return self._cause if 0 <= time.time() - self._began < self._pause else ""

    def note(self, cause: str, at_least: float = 0) -> None:
        is_repeat = time.time() - self._began < 2 * _LONGEST_PAUSE
        pause = min(max(2 * self._pause * is_repeat, _FIRST_PAUSE, at_least), _LONGEST_PAUSE)
        state.save(self._path, (time.time(), pause, cause))

    def clear(self) -> None:
        if self._cause:
            remove(self._path)
