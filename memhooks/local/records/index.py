"""Reading the index of Markdown records. It belongs to one work tree, since the files do."""

from __future__ import annotations

import marshal

from memhooks.core import state
from memhooks.core.config import LOCAL
from memhooks.core.quoting import is_token, token
from memhooks.core.words import words
from memhooks.local import database
from memhooks.local.records.folders import STORE
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from sqlite3 import Connection

    from memhooks.core.repo import Repo

VERSION = 3
SCHEMA = f"""
CREATE TABLE records(
    id INTEGER PRIMARY KEY, file BLOB UNIQUE, stamp BLOB, name TEXT, source TEXT, date TEXT, importance REAL,
    length INTEGER, title TEXT, type TEXT, status TEXT, tags TEXT, paths TEXT, text TEXT
);
CREATE INDEX records_by_name ON records(name);
CREATE INDEX records_by_date ON records(date);
CREATE TABLE bonds(kind TEXT, name TEXT, record INTEGER, PRIMARY KEY (kind, name, record)) WITHOUT ROWID;
CREATE INDEX bonds_by_record ON bonds(record);
CREATE VIRTUAL TABLE words USING fts5({database.WORD_COLUMNS});
"""


def index_path(repo: Repo) -> str:
    return repo.worktree_state("records.db")


def lock_path(repo: Repo) -> str:
    return repo.worktree_state("records.lock")


def watch_path(repo: Repo) -> str:
    """Holds the count of records, the tracked record folders, and the stamps that tell a hook of a change."""
    return repo.worktree_state("records.watch")


def current_count(repo: Repo) -> int | None:
    """How many records the index has; None if the files have changed since."""
    watch = state.load(watch_path(repo))
    if watch and all(state.stamp(path) == stamp for path, stamp in watch["stamps"].items()):
        return int(watch["count"])
    return None


class Records:
    def __init__(self, db: Connection, size: int) -> None:
        self.db = db
        self.size = size
        self.newest_id: int = db.execute("SELECT coalesce(max(id), 0) FROM records").fetchone()[0]
        self.is_stale = False  # set on meeting a record that was edited in place

    def bound(self, kind: str, names: Iterable[str], limit: int) -> dict[int, str]:
        """The newest records tied to any of the names, as a `path`, `mention` or `tag`; each with that name."""
        query = "SELECT record, name FROM bonds WHERE kind = ? AND name = ? ORDER BY record DESC LIMIT ?"
        storable = (name.encode("utf-8", "replace").decode() for name in names)
        return {record: found for name in storable for record, found in self.db.execute(query, (kind, name, limit))}

    def weights(self, ids: Iterable[int]) -> dict[int, tuple[float, int]]:
        """Importance and length."""
        rows = self.db.execute(f"SELECT id, importance, length FROM records WHERE id IN {database.id_list(ids)}")
        return {record: (importance, length) for record, importance, length in rows}

    def importances(self) -> dict[str, float]:
        """Of every record, by its source."""
        return dict(self.db.execute("SELECT source, importance FROM records"))

    def named(self, name: str) -> int | None:
        """The record with this id, path, file name or title."""
        exact = self.db.execute("SELECT id FROM records WHERE name = ?", (name,)).fetchone()
        if exact:
            return int(exact[0])
        return next(iter(self.bound("alias", [alias(name), alias(name.rpartition("/")[2])], 1)), None)

    def between(self, first: str, last: str, *, limit: int, oldest_first: bool) -> list[int]:
        order = "ASC" if oldest_first else "DESC"
        query = f"SELECT id FROM records WHERE date BETWEEN ? AND ? ORDER BY date {order}, id {order} LIMIT ?"
        return [record for (record,) in self.db.execute(query, (first, last, limit))]

    def decisions(self) -> dict[int, list[str]]:
        """The records of decisions, newest first, each with the paths that it lists or names."""
        rows = self.db.execute("SELECT id FROM records WHERE type = 'decision' ORDER BY date DESC").fetchall()
        query = "SELECT name FROM bonds WHERE record = ? AND kind IN ('path', 'mention')"
        return {record: [name for (name,) in self.db.execute(query, (record,))] for (record,) in rows}

    def standing(self, limit: int) -> list[int]:
        """The stored memories with no path that are critical or a preference: the most important, then the newest."""
        query = """SELECT id FROM records WHERE paths = '' AND (importance = 1 OR type = 'preference')
            AND (source LIKE 'personal/%' OR source LIKE ? OR source LIKE '.claude/%')
            ORDER BY importance DESC, date DESC, id DESC LIMIT ?"""
        return [record for (record,) in self.db.execute(query, (f"{STORE}/%", limit))]

    def identities(self) -> dict[str, int]:
        """Newest first."""
        rows = self.db.execute("SELECT id, file, stamp FROM records ORDER BY date DESC, id DESC")
        return {state.digest(repr(identity)): record for record, *identity in rows}

    def newest(self, first: str, limit: int) -> list[int]:
        query = "SELECT id FROM records WHERE date >= ? ORDER BY date DESC, id DESC LIMIT ?"
        return [record for (record,) in self.db.execute(query, (first, limit))]

    def memory(self, record: int, score: float | None = None, why: str = "") -> Memory:
        query = (
            "SELECT file, stamp, name, source, date, title, type, status, tags, paths, text FROM records WHERE id = ?"
        )
        row = self.db.execute(query, (record,)).fetchone()
        file, stamp, name, source, date, title, kind, status, tags, paths, text = row
        on_disk = state.stamp(file.decode("utf-8", "surrogateescape"))
        self.is_stale |= on_disk != marshal.loads(stamp)
        for successor in self.bound("supersedes", [alias(name), alias(source.rpartition("/")[2])], 1):
            later_name, later_source = self.db.execute(query, (successor,)).fetchone()[2:4]
            status = f"superseded by {later_name if is_token(later_name) else token(later_source)}"
        return Memory(
            name,
            text,
            backend=LOCAL,
            source=source,
            date=date,
            score=score,
            why=why,
            title=title,
            type=kind,
            tags=tags.splitlines(),
            paths=paths.splitlines(),
            status=status,
        )


def alias(name: str) -> str:
    """One spelling for a record's path, file name or title."""
    return " ".join(words(name.lower().removesuffix(".md")))
