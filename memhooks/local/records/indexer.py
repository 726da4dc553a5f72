"""Bringing the index of Markdown records in line with the files, which are the source of truth."""

from __future__ import annotations

import marshal
import os

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.local import database
from memhooks.local.records import folders, index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from memhooks.core.repo import Repo
    from memhooks.local.records.folders import Stamps

# Past this many files a hook watches only their folders, and checks each record that it is about to use.
_MAX_FILES_WATCHED = 200


class TooManyChangesError(MemHooksError):
    """More files changed than the caller had time for."""


def update(repo: Repo, *, search_folders: bool = False, most: int | None = None, wait: float = 600) -> int:
    """Read new and changed records, at most `most` of them, and return how many records there are."""
    with Lock(index.lock_path(repo), wait):
        watch = state.load(index.watch_path(repo))
        tracked = _tracked_folders(repo) if search_folders else watch["tracked"] if watch else []
        watched, files = folders.scan(repo, tracked)
        try:
            count = _store(repo, files, most)
        except database.Error as error:
            if not database.is_damage(error):
                raise
            database.discard(index.index_path(repo))
            count = _store(repo, files, most)
        stamps = watched | (files if len(files) <= _MAX_FILES_WATCHED else {})
        watch = {"count": count, "tracked": tracked, "stamps": stamps}
        state.save(index.watch_path(repo), watch)
        return count


def _tracked_folders(repo: Repo) -> list[str]:
    from memhooks.core import git

    if not repo.git_dir:
        return []
    patterns = [f":(glob,icase)**/{name}/**/*.md" for name in folders.FOLDER_NAMES]
    found = set()
    for file in filter(None, git.text(repo, "ls-files", "-z", "--", *patterns).split("\0")):
        parts = file.split("/")[:-1]
        depth = next(at for at, part in enumerate(parts, 1) if part.lower() in folders.FOLDER_NAMES)
        found.add("/".join(parts[:depth]))
    return sorted(found)


def _store(repo: Repo, files: Stamps, most: int | None) -> int:
    if not files and not os.path.exists(index.index_path(repo)):
        return 0
    db = database.open_or_create(index.index_path(repo), index.VERSION, index.SCHEMA)
    try:
        fresh, outdated = dict(files), []
        for record, file, stamp in db.execute("SELECT id, file, stamp FROM records"):
            if files.get(path := file.decode("utf-8", "surrogateescape")) == marshal.loads(stamp):
                del fresh[path]
            else:
                outdated.append(record)
        if most is not None and len(fresh) > most:
            raise TooManyChangesError(f"{len(fresh)} Markdown records are waiting to be indexed")
        with db:
            for table, column in (("records", "id"), ("bonds", "record"), ("words", "rowid")):
                db.execute(f"DELETE FROM {table} WHERE {column} IN {database.id_list(outdated)}")
            # Row ids order the records of one day, so the last one written gets the highest.
            for path in sorted(fresh, key=lambda path: ((fresh[path] or (0, 0, 0))[2], path)):
                _add(db, repo, path, marshal.dumps(fresh[path]))
        return int(db.execute("SELECT count(*) FROM records").fetchone()[0])
    finally:
        db.close()


def _add(db: Connection, repo: Repo, path: str, stamp: bytes) -> None:
    from memhooks.core.redact import printable
    from memhooks.local.commits.messages import searchable
    from memhooks.local.records.reader import read_record

    try:
        record = read_record(path)
    except (OSError, MemHooksError):
        return
    file_name = printable(os.path.basename(path))
    source = printable(folders.source_of(repo, path))
    is_memory = source.startswith(("personal/", folders.STORE, ".claude/"))
    name = record.id if is_memory and record.id else source
    kind = record.type or ("context" if is_memory else "decision")
    fields = (name, source, record.date, record.importance, len(record.text), record.title, kind, record.status)
    row = db.execute(
        "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (os.fsencode(path), stamp, *fields, "\n".join(record.tags), "\n".join(record.paths), record.text),
    ).lastrowid
    title = searchable(" ".join((record.title, *record.tags)))
    db.execute("INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)", (row, title, searchable(record.text)))
    bare_title = record.title.removeprefix("ADR").lstrip("-0123456789.: ")
    bonds = {
        "path": [_fixed_part(pattern) for pattern in record.paths],
        "mention": record.mentions,
        "tag": map(index.alias, record.tags),
        "alias": map(index.alias, (source, file_name, record.title, bare_title)),
        "supersedes": (index.alias(earlier.rpartition("/")[2]) for earlier in record.supersedes),
    }
    rows = [(bond, bound, row) for bond, names in bonds.items() for bound in names]
    db.executemany("INSERT OR IGNORE INTO bonds VALUES (?, ?, ?)", rows)


def _fixed_part(pattern: str) -> str:
    """A glob stands for the directory above its first wildcard."""
    return pattern.partition("*")[0].rpartition("/")[0] if "*" in pattern else pattern
