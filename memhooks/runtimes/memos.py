"""Small facts that one hook leaves for a later one, where a runtime's payloads do not repeat them."""

from __future__ import annotations

import os

from memhooks.core import files, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_MAX_ENTRIES = 200


def get(key: str) -> Any:
    return state.load(_path(key))


def put(key: str, value: Any) -> None:
    """Keep `value` until it is among the oldest of too many."""
    path = _path(key)
    is_new = not os.path.exists(path)
    if state.save(path, value) and is_new:
        paths = [entry.path for entry in os.scandir(os.path.dirname(path))]
        if len(paths) > _MAX_ENTRIES:
            for old in sorted(paths, key=_changed_at)[: -_MAX_ENTRIES // 2]:
                files.remove(old)


def drop(key: str) -> None:
    files.remove(_path(key))


def is_news(key: str, text: str) -> bool:
    """Whether there is a `text`, and it differs from the last one seen under `key`."""
    if not text or get(key) == state.digest(text):
        return False
    put(key, state.digest(text))
    return True


def update(key: str, change: Callable[[Any], Any]) -> Any:
    """Replace a value by what `change` makes of it, with parallel hooks held off. Returns the old one."""
    from memhooks.core.locks import Lock, LockBusyError

    try:
        with Lock(os.path.join(state.user_dir("cache"), "carried.lock"), wait=0.5):
            old = get(key)
            put(key, change(old))
            return old
    except (OSError, LockBusyError):
        return None


def _path(key: str) -> str:
    return os.path.join(state.user_dir("cache"), "carried", state.digest(key))


def _changed_at(path: str) -> int:
    stamp = state.stamp(path)
    return stamp[2] if stamp else 0
