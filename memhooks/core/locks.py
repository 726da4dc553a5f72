"""Locks between processes. The system drops one when its holder dies, so none is ever stale."""

from __future__ import annotations

import os
import sys
import time

from memhooks.core.errors import MemHooksError
from memhooks.core.files import make_folders, match_owner

_NO_LINKS = getattr(os, "O_NOFOLLOW", 0)  # or root could be led to give any file away

if sys.platform == "win32":
    import msvcrt

    def _try_lock(descriptor: int) -> bool:
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
        except PermissionError:
            return False
        return True

else:
    import fcntl

    def _try_lock(descriptor: int) -> bool:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        return True


class LockBusyError(MemHooksError):
    """Another process held the lock for longer than we could wait."""


class Lock:
    """`with Lock(path, wait):` holds `path`, which belongs in our state and never beside a user's file."""

    def __init__(self, path: str, wait: float = 30.0) -> None:
        self._path = path
        self._wait = wait
        self._descriptor = -1

    def __enter__(self) -> Lock:
        folder = os.path.dirname(self._path)
        make_folders(folder, private=True)
        self._descriptor = os.open(self._path, os.O_RDWR | _NO_LINKS | os.O_CREAT, 0o600)
        match_owner(self._descriptor, folder)
        give_up = time.monotonic() + self._wait
        pause = 0.002
        while not _try_lock(self._descriptor):
            if time.monotonic() >= give_up:
                os.close(self._descriptor)
                raise LockBusyError(f"another memhooks process holds {self._path}; try again")
            time.sleep(pause)
            pause = min(pause * 1.5, 0.02)
        return self

    def __exit__(self, *exception: object) -> None:
        os.close(self._descriptor)


def is_held(path: str) -> bool:
    """Whether some process holds this lock right now."""
    try:
        with Lock(path, wait=0):
            return False
    except LockBusyError:
        return True
