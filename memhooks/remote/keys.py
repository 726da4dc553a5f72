"""Reading a backend's key from where the user keeps it. Our config only ever points there."""

from __future__ import annotations

import os

from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes, read_utf8
from memhooks_adapters.base import BackendError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

_MAX_FILE_BYTES = 64 * 1024 * 1024  # Claude Code keeps its history beside its settings


def key_of(table: Mapping[str, Any]) -> str:
    """The key that a `[backends.NAME]` table points to, or "" if it points to none."""
    variable, path = table.get("key_env"), table.get("key_file")
    if "key" in table and not (variable or path):
        raise BackendError("a key is never read from the config itself; point to it with `key_env` or `key_file`")
    key = os.environ.get(variable, "").strip() if variable else ""
    key = "" if key == f"${{{variable}}}" else key  # what a runtime passes on for a variable that is not set
    if not key and path:
        key = _from_file(path, table.get("key_at", ()))
    elif not key and variable:
        raise BackendError(f"its key's variable {variable} is not set")
    if not (key.isascii() and key.isprintable()):
        raise BackendError("its key holds a line break or another character that cannot be sent")
    return key


def document(path: str) -> Any:
    """Another tool's settings, in JSON or TOML. None if they cannot be read."""
    import json
    import tomllib

    try:
        text = read_utf8(os.path.expanduser(path), _MAX_FILE_BYTES)
        return json.loads(text) if text.lstrip().startswith("{") else tomllib.loads(text)
    except (OSError, MemHooksError, ValueError):
        return None


def value_at(value: Any, steps: Sequence[str]) -> Any:
    for step in steps:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _from_file(path: str, steps: Sequence[str]) -> str:
    try:
        key = value_at(document(path), steps) if steps else decode(read_bytes(os.path.expanduser(path), 64 * 1024))
    except (OSError, MemHooksError):
        key = None
    if not isinstance(key, str) or not key.strip():
        raise BackendError(f"no key was found in {path}" + (f" at {'.'.join(steps)}" if steps else ""))
    return key.strip().removeprefix("Bearer ").removeprefix("Token ")  # it may be a whole header's value
