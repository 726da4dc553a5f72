"""Disposable state as plain data. A missing, damaged or foreign entry reads as absent."""

from __future__ import annotations

import marshal
import os
import sys
import time
import zlib

from memhooks import __version__
from memhooks.core.files import write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

_WRITER = f"{__version__}/{marshal.version}".encode()
# File times tick coarsely: a file this fresh could change again without its stamp changing.
_SETTLED_NS = 10_000_000


def user_dir(kind: str) -> str:
    """Our folder for the user's `config`, `cache` or `data`."""
    base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if not os.path.isabs(base):
        if sys.platform == "win32" and (app_data := os.environ.get("LOCALAPPDATA")):
            return os.path.join(app_data, "memhooks", kind)
        below_home = {"config": (".config",), "cache": (".cache",), "data": (".local", "share")}[kind]
        base = os.path.join(os.path.expanduser("~"), *below_home)
    return os.path.join(base, "memhooks")


def digest(text: str) -> str:
    """A short name for any text, safe in a path. hashlib would cost more to import than an idle hook takes."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def load(path: str) -> Any:
    """What `save` stored, or None."""
    try:
        with open(path, "rb") as file:
            data = file.read()
        return marshal.loads(data[4:]) if data[:4] == _checksum(data[4:]) else None
    except (OSError, ValueError, EOFError, TypeError):
        return None


def save(path: str, value: Any) -> bool:
    """Store built-in values for this user alone. False if the disk refused, which costs only the cache."""
    data = marshal.dumps(value)
    try:
        write_atomic(path, _checksum(data) + data, durable=False, mode=0o600)
    except OSError:
        return False
    return True


def stamp(path: str) -> tuple[int, int, int, int] | None:
    """A file's identity, size, and modification and change times; None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def cached(folder: str, source: str, build: Callable[[], T]) -> T:
    """What `build` makes of the file `source`, kept in `folder` until that file changes."""
    entry_path = os.path.join(folder, digest(source))
    current = stamp(source)
    entry = load(entry_path)
    if entry and entry[0] == source and entry[1] == current:
        value: T = entry[2]
        return value
    settled = current is None or abs(time.time_ns() - current[3]) > _SETTLED_NS
    value = build()
    if settled:
        save(entry_path, (source, current, value))
    return value


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(_WRITER)).to_bytes(4)
