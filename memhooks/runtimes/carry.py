"""Small facts that one hook leaves for a later one, where a runtime's payloads do not repeat them."""

from __future__ import annotations

import os

from memhooks.core import files, state

TYPE_CHECKING = False
if TYPE_CHECKING:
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


def _path(key: str) -> str:
    return os.path.join(state.user_dir("cache"), "carried", state.digest(key))


def _changed_at(path: str) -> int:
    stamp = state.stamp(path)
    return stamp[2] if stamp else 0
