"""The graph's index: one table of edges, from each entity to each memory that names it.

Two entities are neighbours where a memory names both. Pairs are joined when asked for and not stored, so the table
grows in step with the memories, and leaving one memory out takes away exactly its links.
"""

import functools
import os
from collections.abc import Callable
from glob import escape, glob
from sqlite3 import Connection

from memhooks.core import state
from memhooks.core.locks import Lock
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.entities.vocabulary import Entities
from memhooks.local.records.folders import personal_folders
from memhooks.local.source import Source, Sources
from memhooks_adapters.base import Memory, Request

VERSION = 1
# A memory's `size` is how many entities it names, and its `digest` changes when it does.
SCHEMA = """
CREATE TABLE memories(id INTEGER PRIMARY KEY, source TEXT, name TEXT, digest TEXT, time REAL, size INTEGER);
CREATE TABLE entities(id INTEGER PRIMARY KEY, name TEXT UNIQUE, kind TEXT);
CREATE TABLE edges(entity INTEGER, memory INTEGER, PRIMARY KEY (entity, memory)) WITHOUT ROWID;
CREATE INDEX edges_by_memory ON edges(memory);
CREATE TABLE versions(source TEXT PRIMARY KEY, version TEXT, rules TEXT);
"""
_WAIT_SECONDS = 600


def index_path(repo: Repo) -> str:
    """It holds names from conversations, so it lies in the user's cache. Each work tree has its own."""
    return os.path.join(_folders(repo)[0], f"{state.digest(repo.root)}.db")


def lock(repo: Repo) -> Lock:
    return Lock(os.path.join(_folders(repo)[0], "lock"), _WAIT_SECONDS)


def wipe(repo: Repo) -> None:
    """The graphs of all the project's clones and work trees, since they share its personal memories."""
    for folder in filter(os.path.isdir, _folders(repo)):
        with Lock(os.path.join(folder, "lock"), _WAIT_SECONDS):
            for path in glob(os.path.join(escape(folder), "*.db")):
                database.discard(path)


def _folders(repo: Repo) -> list[str]:
    return [os.path.join(state.user_dir("cache"), "graphs", state.digest(one)) for one in personal_folders(repo)]


def update(db: Connection, sources: Sources, named_in: Callable[[Memory], Entities], rules: str) -> None:
    """Read the memories that are new or changed, and drop those that are gone. New `rules` make all of them new."""
    for name, source in zip(sources.by_name, sources.each(), strict=True):
        version = source.version() if hasattr(source, "version") else None
        known = db.execute("SELECT version, rules FROM versions WHERE source = ?", (name,)).fetchone()
        if version is None or known != (version, rules):
            with db:
                _update_source(db, name, source, named_in, rules)
                db.execute("INSERT OR REPLACE INTO versions VALUES (?, ?, ?)", (name, version, rules))


def _update_source(
    db: Connection, name: str, source: Source, named_in: Callable[[Memory], Entities], rules: str
) -> None:
    known = {digest for (digest,) in db.execute("SELECT digest FROM memories WHERE source = ?", (name,))}
    gone = known.copy()
    id_of = functools.cache(functools.partial(_entity_id, db))
    for time, memory in source.between(Request(limit=database.ALL), oldest_first=True):
        digest = state.digest(f"{rules} {time} {memory.id} {memory.paths} {memory.tags} {memory.title} {memory.text}")
        gone.discard(digest)
        if digest in known:
            continue
        known.add(digest)
        named = named_in(memory).items()
        fields = (name, _storable(memory.id), digest, time, len(named))
        row = db.execute("INSERT INTO memories VALUES (NULL, ?, ?, ?, ?, ?)", fields).lastrowid
        db.executemany("INSERT OR IGNORE INTO edges VALUES (?, ?)", [(id_of(*entity), row) for entity in named])
    if gone:
        rows = database.id_list(row for row, old in db.execute("SELECT id, digest FROM memories") if old in gone)
        db.execute(f"DELETE FROM edges WHERE memory IN {rows}")
        db.execute(f"DELETE FROM memories WHERE id IN {rows}")
        db.execute("DELETE FROM entities WHERE NOT EXISTS (SELECT 1 FROM edges WHERE entity = id)")


def _entity_id(db: Connection, name: str, kind: str) -> int:
    name = _storable(name)
    db.execute("INSERT INTO entities VALUES (NULL, ?1, ?2) ON CONFLICT (name) DO UPDATE SET kind = ?2", (name, kind))
    return int(db.execute("SELECT id FROM entities WHERE name = ?", (name,)).fetchone()[0])


def _storable(name: str) -> str:
    return name.encode("utf-8", "replace").decode()
