"""Bringing the index of Markdown records in line with the files, which are the source of truth."""

from __future__ import annotations

import marshal
import os

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.local import database
from memhooks.local.records import agent_folders, folders, index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from memhooks.core.repo import Repo
    from memhooks.local.records.folders import Stamps
    from memhooks.local.records.reader import Record

# Past this many files a hook watches only their folders, and checks each record that it is about to use.
_MAX_FILES_WATCHED = 200
_HURRIED_GIT_SECONDS = 0.5
_NOTES = ("personal/", folders.STORE, ".claude/")


class TooManyChangesError(MemHooksError):
    """More files changed than the caller had time for."""


def update(repo: Repo, *, search_folders: bool = False, most: int | None = None, wait: float = 600) -> int:
    """Read new and changed records, at most `most` of them, and return how many records there are."""
    with Lock(index.lock_path(repo), wait):
        watch = state.load(index.watch_path(repo))
        tracked = _tracked_folders(repo) if search_folders else watch["tracked"] if watch else []
        agents, settings = agent_folders.find(repo)
        watched, files = folders.scan(repo, tracked, [*agents])
        watched |= {path: state.stamp(path) for path in settings}
        try:
            count = _store(repo, files, agents, most)
        except database.Error as error:
            if not database.is_damage(error):
                raise
            database.discard(index.index_path(repo))
            count = _store(repo, files, agents, most)
        stamps = watched | (files if len(files) <= _MAX_FILES_WATCHED else {})
        watch = {"count": count, "tracked": tracked, "stamps": stamps}
        state.save(index.watch_path(repo), watch)
        return count


def _tracked_folders(repo: Repo) -> list[str]:
    from memhooks.local.records.tracked import record_folders

    return record_folders(repo)


def _store(repo: Repo, files: Stamps, agents: dict[str, str], most: int | None) -> int:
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
        read = _read(repo, [*fresh], agents, None if most is None else _HURRIED_GIT_SECONDS) if fresh else {}
        with db:
            for table, column in (("records", "id"), ("bonds", "record"), ("words", "rowid")):
                db.execute(f"DELETE FROM {table} WHERE {column} IN {database.id_list(outdated)}")
            # Row ids order the records of one day, so the last one written gets the highest.
            for path in sorted(read, key=lambda path: ((fresh[path] or (0, 0, 0))[2], path)):
                _add(db, path, marshal.dumps(fresh[path]), *read[path])
        return int(db.execute("SELECT count(*) FROM records").fetchone()[0])
    finally:
        db.close()


def _read(repo: Repo, paths: list[str], agents: dict[str, str], seconds: float | None) -> dict[str, tuple[str, Record]]:
    """The source and the content of each file that is a record."""
    from dataclasses import replace

    from memhooks.local.records import scaffolds
    from memhooks.local.records.reader import read_record

    found = {}
    for path in paths:
        try:
            record = read_record(path)
        except (OSError, MemHooksError):
            continue
        source = _source_of(repo, path, agents)
        name = f"{os.path.basename(os.path.dirname(path))}/{folders.name_of(path)}"
        is_stored = path.startswith((repo.absolute(folders.STORE), state.user_dir("data")))
        is_form = not source.startswith(_NOTES) and scaffolds.is_blank_form(name, record.title, record.text)
        if source and not is_form and (is_stored or not scaffolds.is_list_of_links(name, record.text)):
            found[path] = source, record
    undated = [source for source, record in found.values() if not (record.is_dated or source.startswith("personal/"))]
    days = _days_in_git(repo, undated, seconds)
    return {path: (source, replace(one, date=days.get(source, one.date))) for path, (source, one) in found.items()}


def _source_of(repo: Repo, path: str, agents: dict[str, str]) -> str:
    """Empty for the drafts and skills that an agent keeps beside its notes."""
    for folder, agent in agents.items():
        if path.startswith(folder + os.sep):
            name = path[len(folder) + 1 :].replace(os.sep, "/")
            return "" if name.startswith((".", "skills/")) else f"personal/{agent}/{name}"
    return folders.source_of(repo, path)


def _days_in_git(repo: Repo, sources: list[str], seconds: float | None) -> dict[str, str]:
    from memhooks.core import git
    from memhooks.local.records import days

    notes = [source for source in sources if source.startswith(_NOTES)]
    try:
        return days.committed(repo, [source for source in sources if not source.startswith(_NOTES)], notes, seconds)
    except git.GitError:
        if seconds:
            raise TooManyChangesError("the dates of some records are waiting to be read from git") from None
        return {}  # a clone without old trees


def _add(db: Connection, path: str, stamp: bytes, source: str, record: Record) -> None:
    from memhooks.core.redact import printable
    from memhooks.local.commits.messages import searchable

    source, file_name = printable(source), printable(folders.name_of(path))
    is_memory = source.startswith(_NOTES)
    name = record.id if is_memory and record.id else source
    kind = record.type or ("context" if is_memory else "decision")
    fields = (name, source, record.date, record.importance, len(record.text), record.title, kind, record.status)
    row = db.execute(
        "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (os.fsencode(path), stamp, *fields, "\n".join(record.tags), "\n".join(record.paths), record.text),
    ).lastrowid
    title = searchable(" ".join((record.title, record.description, *record.tags)))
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
