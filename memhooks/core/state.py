"""Disposable state as plain data. A missing, damaged or foreign entry reads as absent."""

from __future__ import annotations

import marshal
import os
import sys
import time
import zlib

from memhooks import __version__
from memhooks.core.files import write_atomic
from memhooks.core.glance import once_in_a_hook

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

# Raised when `redact.scrub` learns to remove more, so that every cache and index of scrubbed text is made anew.
SCRUB_RULES = 2
_WRITER = f"{__version__}/{marshal.version}".encode()
# File times tick coarsely: a file this fresh could change again without its stamp changing.
_SETTLED_NS = 10_000_000
_BUILD_WAIT_SECONDS = 1.5


@once_in_a_hook
def user_dir(kind: str) -> str:
    """Our folder for the user's `config`, `cache` or `data`."""
    base = os.environ.get(f"XDG_{kind.upper()}_HOME", "")
    if not os.path.isabs(base):
        if sys.platform == "win32" and (app_data := os.environ.get("LOCALAPPDATA")):
            return os.path.join(app_data, "memhooks", kind)
        below_home = {"config": (".config",), "cache": (".cache",), "data": (".local", "share")}[kind]
        base = os.path.join(os.path.expanduser("~"), *below_home)
    return os.path.join(base, "memhooks")


def is_mine(status: os.stat_result) -> bool:
    return sys.platform == "win32" or status.st_uid == os.geteuid()


def is_private(status: os.stat_result) -> bool:
    return sys.platform == "win32" or not status.st_mode & 0o077


def make_private(folder: str) -> bool:
    """Close a folder to other users, as earlier versions did not. False if it is missing or stays open."""
    try:
        if not is_private(os.stat(folder)):
            os.chmod(folder, 0o700)
        return is_private(os.stat(folder))
    except OSError:
        return False


def digest(text: str) -> str:
    """A short name for any text, safe in a path. hashlib would cost more to import than an idle hook takes."""
    data = text.encode("utf-8", "surrogatepass")
    return f"{zlib.crc32(data):08x}{zlib.crc32(data[::-1]):08x}"


def load(path: str) -> Any:
    """What `save` stored, or None."""
    try:
        with open(path, "rb", buffering=0) as file:
            checksum, data = file.read(4), file.read()
        return marshal.loads(data) if checksum == _checksum(data) else None
    except (OSError, ValueError, EOFError, TypeError):
        return None


def save(path: str, value: Any) -> bool:
    """Store built-in values for this user alone. False if the disk refused, which costs only the cache."""
    data = marshal.dumps(value)
    try:
        write_atomic(path, _checksum(data) + data, durable=False, mode=0o600, is_checked=True)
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
    if not (entry := _current_entry(entry_path, source)):
        from memhooks.core.locks import Lock, LockBusyError

        try:
            # Building imports large libraries. When many hooks start at once, one builds and the rest wait for it.
            with Lock(os.path.join(folder, "lock"), _BUILD_WAIT_SECONDS):
                entry = _current_entry(entry_path, source) or _new_entry(entry_path, source, build)
        except (LockBusyError, OSError):
            entry = _new_entry(entry_path, source, build)
    value: T = entry[2]
    return value


def _current_entry(entry_path: str, source: str) -> Any:
    entry = load(entry_path)
    return entry if entry and entry[:2] == (source, (SCRUB_RULES, stamp(source))) else None


def _new_entry(entry_path: str, source: str, build: Callable[[], T]) -> tuple[str, object, T]:
    before = stamp(source)
    is_settled = before is None or abs(time.time_ns() - before[3]) > _SETTLED_NS
    entry = (source, (SCRUB_RULES, before), build())
    if is_settled:
        save(entry_path, entry)
    return entry


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(_WRITER)).to_bytes(4)
