"""Bringing the index in line with the kept pull requests, and with the commits that they became."""

import marshal
import os
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace
from sqlite3 import Connection

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.commits import history
from memhooks.local.commits.cleaning import authors_words
from memhooks.local.commits.forms import Forms
from memhooks.local.commits.messages import prose_of, searchable
from memhooks.local.reviews import index, kept, landings
from memhooks.local.reviews.kept import Comment, PullRequest, Thread
from memhooks.local.reviews.places import ENOUGH_HERE, mark_of, weight_of
from memhooks.local.reviews.substance import worth_of

_LAST_WORDS = 2
_LINES_SHOWN = 3
_LINES_LOOKED_UP = 3
_HEADS_REMEMBERED = 20
_MOST_PATHS = 50


def update(repo: Repo, wait: float) -> None:
    with Lock(index.lock_path(repo), wait):
        try:
            _update(repo)
        except database.Error as error:
            if not database.is_damage(error):
                raise
            database.discard(index.index_path(repo))
            _update(repo)


def _update(repo: Repo) -> None:
    stamps, head = index.kept_stamps(repo), repo.head()
    files = {path: marshal.dumps(state.stamp(path), 2) for path in kept.files_in([*stamps]).values()}
    with closing(database.open_or_create(index.index_path(repo), index.VERSION, index.SCHEMA)) as db, db:
        known = {
            os.fsdecode(file): (row, stamp) for file, row, stamp in db.execute("SELECT file, id, stamp FROM pulls")
        }
        _remove(db, (row for path, (row, stamp) in known.items() if files.get(path) != stamp))
        fresh = [path for path, stamp in files.items() if path not in known or known[path][1] != stamp]
        form = _form_of(repo) if fresh else set()
        for path in sorted(fresh, key=lambda path: (len(path), path)):  # by number, so that later rows are newer
            _add(db, path, files[path], form)
        heads = [] if fresh else index.facts_of(db).get("heads", [])
        if head and head not in heads:
            landings.settle(repo, db, head, heads)
            heads = [head, *heads][:_HEADS_REMEMBERED]
        count = db.execute("SELECT count(*) FROM pulls WHERE number").fetchone()[0]
        facts = {"stamps": stamps, "heads": heads, "count": count}
        db.executemany("REPLACE INTO facts VALUES (?, ?)", ((name, marshal.dumps(facts[name])) for name in facts))


def _form_of(repo: Repo) -> set[str]:
    """The lines of the project's pull request form, which the commit index has learnt."""
    if not (db := database.open_existing(history.index_path(repo), history.VERSION)):
        return set()
    with closing(db):
        return Forms(repo, db).lines


def _remove(db: Connection, rows: Iterable[int]) -> None:
    pulls = database.id_list(rows)
    notes = database.id_list(row for (row,) in db.execute(f"SELECT id FROM notes WHERE pull IN {pulls}"))
    for table, column in {"texts": "note", "paths": "note", "lines": "note", "words": "rowid", "notes": "id"}.items():
        db.execute(f"DELETE FROM {table} WHERE {column} IN {notes}")
    for table, column in {"claims": "pull", "landings": "pull", "pulls": "id"}.items():
        db.execute(f"DELETE FROM {table} WHERE {column} IN {pulls}")


def _add(db: Connection, path: str, stamp: bytes, form: set[str]) -> None:
    row = db.execute("INSERT INTO pulls(file, stamp) VALUES (?, ?)", (os.fsencode(path), stamp)).lastrowid or 0
    try:
        pull = kept.load(path)
    except MemHooksError:  # it keeps its row, so that it is not read again until it changes
        return
    description = replace(pull.description, text=prose_of(authors_words(pull.description.text, form)))
    facts = (pull.number, pull.title, pull.state, len(pull.commits), description.author, pull.merged_by)
    db.execute(
        """UPDATE pulls SET (number, title, state, commits, author, merged_by, opened, opening) = (?,?,?,?,?,?,?,?)
            WHERE id = ?""",
        (*facts, description.time, landings.opening_of(description.text), row),
    )
    claims = landings.claims_of(pull)
    db.executemany("INSERT INTO claims VALUES (?, ?, ?)", ((sign, row, part) for sign, part in claims.items()))
    remarks = [replace(one, text=prose_of(one.text)) for one in pull.discussion if one.role != "bot"]
    last_words = _last_words(pull, remarks)
    note = _add_note(db, row, index.DESCRIPTION, [description, *last_words], pull.title)
    _add_paths(db, note, [*pull.paths, *(thread.path for thread in pull.threads)][:_MOST_PATHS])
    for remark in remarks:
        if remark not in last_words and worth_of([remark]):
            _add_note(db, row, index.REMARK, [remark])
    for thread in pull.threads:
        if thread.comments:
            _add_thread(db, _add_note(db, row, index.THREAD, thread.comments), thread)


def _last_words(pull: PullRequest, remarks: list[Comment]) -> list[Comment]:
    """Why a pull request was closed is usually the last thing said in it."""
    telling = [remark for remark in remarks if worth_of([remark]) or remark is remarks[-1]]
    return telling[-_LAST_WORDS:] if pull.state == "closed" else []


def _add_note(db: Connection, pull: int, kind: int, comments: list[Comment], title: str = "") -> int:
    text = "\n".join(comment.text for comment in comments)
    facts = (pull, kind, comments[0].address, comments[0].time, worth_of(comments), len(text))
    note = db.execute("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?, ?, '', 0, 0, NULL)", facts).lastrowid or 0
    said = [(comment.author, comment.role, comment.text) for comment in comments]
    db.execute("INSERT INTO texts VALUES (?, '', ?)", (note, marshal.dumps(said)))
    db.execute("INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)", (note, searchable(title), searchable(text)))
    return note


def _add_thread(db: Connection, note: int, thread: Thread) -> None:
    marks = [mark_of(line.encode()) for line in thread.code]
    place = (thread.path, thread.line, thread.length, marshal.dumps(marks), note)
    db.execute("UPDATE notes SET (path, line, length, marks) = (?, ?, ?, ?) WHERE id = ?", place)
    shown = [line.strip() for line in thread.code if line.strip()][-min(thread.length, _LINES_SHOWN) :]
    db.execute("UPDATE texts SET code = ? WHERE note = ?", ("\n".join(shown), note))
    _add_paths(db, note, [thread.path])
    telling = [mark for mark in marks if weight_of(mark) >= ENOUGH_HERE][-_LINES_LOOKED_UP:]
    db.executemany("INSERT OR IGNORE INTO lines VALUES (?, ?)", ((mark, note) for mark in telling))


def _add_paths(db: Connection, note: int, paths: list[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO paths VALUES (?, ?)", ((path, note) for path in paths))
