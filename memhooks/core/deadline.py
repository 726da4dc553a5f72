"""A hook's time limit, held even if the work hangs."""

from __future__ import annotations

import _thread
import os
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

DEFAULT_SECONDS = 2.0
# Starting Python comes before our clock, and writing the reply after the recall.
_RESERVE_SECONDS = 0.25
_LAST_ACT_SECONDS = 0.1


class Deadline:
    """Inside `with Deadline():` the process exits 0, silently, when its time is up."""

    def __init__(self) -> None:
        self.started = time.monotonic()
        self.last_act: Callable[[], None] | None = None  # given a moment when time is up
        self._seconds = DEFAULT_SECONDS
        self._running = _thread.allocate_lock()

    def __enter__(self) -> Deadline:
        self._running.acquire()
        _thread.start_new_thread(self._watch, ())
        return self

    def __exit__(self, *exception: object) -> None:
        self._running.release()

    def allow(self, seconds: float) -> None:
        """Use the user's limit, which is known only once the repository is."""
        self._seconds = seconds

    def for_recall(self) -> float:
        """When, on the monotonic clock, to stop asking and answer with what there is."""
        return self.started + max(self._seconds - _RESERVE_SECONDS, self._seconds / 2)

    def _watch(self) -> None:
        while not self._running.acquire(timeout=0.1):
            if time.monotonic() > self.started + self._seconds + _RESERVE_SECONDS:
                if self.last_act:
                    _thread.start_new_thread(self.last_act, ())  # in a thread of its own, since it may hang too
                    time.sleep(_LAST_ACT_SECONDS)
                os._exit(0)
