"""Opening our SQLite files. They are disposable: one that is damaged or from another version is thrown away."""

from __future__ import annotations

import os
import time
from _sqlite3 import connect  # the `sqlite3` package would also import datetime and collections

from memhooks.core.files import remove
from memhooks.core.state import SCRUB_RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection, Error

    from memhooks_adapters.base import Request
else:
    from _sqlite3 import Error

__all__ = ["Error"]

ALL = 1 << 30  # as a limit
LAST_SECOND = 32_503_680_000  # a forged date must not overflow the calendar

# Which rows hold a word is all that we ask, so no positions are kept.
WORD_COLUMNS = """title, body, detail=column, columnsize=0,
    tokenize="porter unicode61 remove_diacritics 2 categories 'L* N* M*'"
"""
_BUSY_SECONDS = 0.25
_HOOK_PAGES = 60
_CORRUPT, _NOT_A_DATABASE = 11, 26


def open_existing(path: str, version: int) -> Connection | None:
    """The database, or None if there is no sound one of this version."""
    if not os.path.exists(path):
        return None
    db = connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
    try:
        if db.execute("PRAGMA user_version").fetchone()[0] == _stamp(version):
            db.execute("PRAGMA synchronous = NORMAL")
            return db
    except Error as error:
        if not is_damage(error):
            raise
    db.close()
    return None


def open_or_create(path: str, version: int, schema: str) -> Connection:
    """The database, made anew if need be. The caller holds the writer's lock."""
    db = open_existing(path, version)
    if db is None:
        discard(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        db = connect(path, timeout=_BUSY_SECONDS, check_same_thread=False)
        db.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            f"BEGIN; {schema} PRAGMA user_version = {_stamp(version)}; COMMIT;"
        )
    return db


def read_briefly(db: Connection) -> None:
    """For a hook. One transaction spares a lock for each query, and reusing a few pages is faster than fresh memory."""
    db.executescript(f"PRAGMA cache_size = {_HOOK_PAGES}; BEGIN")


def _stamp(version: int) -> int:
    return SCRUB_RULES << 16 | version


def is_damage(error: Error) -> bool:
    """Whether the file is at fault, and not the moment, the disk or our SQL."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (_CORRUPT, _NOT_A_DATABASE) or str(error).startswith("Could not decode")


def discard(path: str) -> None:
    for suffix in ("-wal", "-shm", ""):
        remove(path + suffix)


def id_list(ids: Iterable[int]) -> str:
    """Row ids for `IN`, written out because there can be more than SQLite allows parameters."""
    return f"({','.join(map(str, ids))})"


def time_span(request: Request) -> tuple[float, float]:
    """A request's dates for `BETWEEN`."""
    return request.since or 0, LAST_SECOND if request.until is None else request.until


def day_of(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(max(seconds, 0)))


def day_span(date: str | None) -> tuple[int, int]:
    """The first and last second of a day. What has no date comes after everything."""
    import calendar

    try:
        start = calendar.timegm(time.strptime(date or "", "%Y-%m-%d"))
    except ValueError:
        start = LAST_SECOND
    return start, start + 86_399
