"""The index of kept pull requests. A note is one memory: a description, a thread, or a comment in the discussion."""

from __future__ import annotations

import marshal
import os

from memhooks.core import state
from memhooks.local import database
from memhooks.local.records.folders import personal_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

    from memhooks.core.repo import Repo
    from memhooks.local.records.folders import Stamps

VERSION = 3
DESCRIPTION, THREAD, REMARK = range(3)  # a note's `kind`
# `claims` are the signs by which a pull request's commits are known, and `landings` the commits that showed one.
# A note's `worth` is from 0, for a nit or an approval, to 1. Its `marks` stand for the lines of its code.
SCHEMA = f"""
CREATE TABLE pulls(
    id INTEGER PRIMARY KEY, file BLOB UNIQUE, stamp BLOB, number INTEGER, title TEXT, state TEXT, commits INTEGER,
    author TEXT, merged_by TEXT, opened INTEGER, opening TEXT
);
CREATE TABLE claims(sign TEXT, pull INTEGER, part INTEGER, PRIMARY KEY (sign, pull)) WITHOUT ROWID;
CREATE TABLE landings(
    sha TEXT, pull INTEGER, part INTEGER, echoes INTEGER, PRIMARY KEY (sha, pull, part)
) WITHOUT ROWID;
CREATE INDEX landings_by_pull ON landings(pull);
CREATE TABLE authors(name TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE INDEX pulls_by_author ON pulls(author);
CREATE INDEX pulls_by_merger ON pulls(merged_by);
CREATE TABLE notes(
    id INTEGER PRIMARY KEY, pull INTEGER, kind INTEGER, address TEXT, time INTEGER, worth REAL, size INTEGER,
    path TEXT, line INTEGER, length INTEGER, marks BLOB
);
CREATE INDEX notes_by_pull ON notes(pull);
CREATE INDEX notes_by_address ON notes(address);
CREATE INDEX notes_by_time ON notes(time);
CREATE TABLE texts(note INTEGER PRIMARY KEY, code TEXT, comments BLOB);
CREATE TABLE paths(name TEXT, note INTEGER, PRIMARY KEY (name, note)) WITHOUT ROWID;
CREATE INDEX paths_by_note ON paths(note);
CREATE TABLE lines(mark INTEGER, note INTEGER, PRIMARY KEY (mark, note)) WITHOUT ROWID;
CREATE TABLE facts(name TEXT PRIMARY KEY, value BLOB);
CREATE VIRTUAL TABLE words USING fts5({database.WORD_COLUMNS});
"""
WHOLE = -1  # the `part` of a sign that stands for a whole pull request, and not for one of its commits


def kept_folders(repo: Repo) -> list[str]:
    """New files go in the first."""
    return personal_folders(repo, "reviews")


def kept_stamps(repo: Repo) -> Stamps:
    """Of those folders that exist. For somebody who never imported any, this is one look at the disk."""
    if not os.path.isdir(os.path.join(state.user_dir("data"), "reviews")):
        return {}
    return {folder: stamp for folder in kept_folders(repo) if (stamp := state.stamp(folder))}


def index_path(repo: Repo) -> str:
    return repo.state("reviews.db")


def lock_path(repo: Repo) -> str:
    return repo.state("locks", "reviews")


def facts_of(db: Connection) -> dict[str, Any]:
    """The `stamps` of the folders and the `heads` that the index has seen, and its `count` of pull requests."""
    return {name: marshal.loads(value) for name, value in db.execute("SELECT name, value FROM facts")}
