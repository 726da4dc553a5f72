"""The index of kept conversations. Its text is personal, so it lies in the user's cache and not in the repository."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.local import database
from memhooks.local.records.folders import journal_folders, personal_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from memhooks.core.repo import Repo
    from memhooks.local.records.folders import Stamps

VERSION = 12
# An excerpt that decides less than this is routine: a search finds it, and so do the lines that it wrote.
ROUTINE = 0.4
PASSAGES = 16
# `bonds` ties an excerpt to a `path` in play, a path of a `correction`, a `name` that it holds, a stem of its `theme`,
# a file that it `governs` by a model's notes, or a routine `edit`.
# `lines` and `failures` hold marks. `words` has a row for each passage of an excerpt that decides: the title is what
# the user said or agreed to. `talk`, for searches, has all that was said. Both number rows from excerpt * PASSAGES.
# `summaries` has a row for each summary and observation, and `observed` has their words. `notes` has the main file
# and the stems of each decision among them.
# `subjects` has the passages of each decision, under a mark that stays while they do. `placing.py` embeds them, and
# fills `vectors` and each work tree's `placings`. There, a row with no path says that a subject has been placed.
SCHEMA = f"""
CREATE TABLE conversations(
    id INTEGER PRIMARY KEY, file BLOB UNIQUE, stamp BLOB, name TEXT, alias TEXT, parent TEXT, runtime TEXT,
    ended INTEGER, recap TEXT
);
CREATE TABLE excerpts(
    id INTEGER PRIMARY KEY, conversation INTEGER, number TEXT, time INTEGER, decides REAL, passages INTEGER,
    revises INTEGER, length INTEGER
);
CREATE INDEX excerpts_by_conversation ON excerpts(conversation);
CREATE INDEX excerpts_by_time ON excerpts(time);
CREATE TABLE texts(
    excerpt INTEGER PRIMARY KEY, gist TEXT, paths TEXT, written BLOB, terms TEXT, theme BLOB, text TEXT
);
CREATE TABLE bonds(
    kind TEXT, name TEXT, excerpt INTEGER, weight REAL, PRIMARY KEY (kind, name, excerpt)
) WITHOUT ROWID;
CREATE TABLE lines(mark INTEGER, excerpt INTEGER, path TEXT, PRIMARY KEY (mark, excerpt, path)) WITHOUT ROWID;
CREATE TABLE failures(
    mark INTEGER, excerpt INTEGER, share REAL, passed INTEGER, PRIMARY KEY (mark, excerpt)
) WITHOUT ROWID;
CREATE TABLE rejections(path TEXT, excerpt INTEGER, lines TEXT, words TEXT);
CREATE INDEX rejections_by_path ON rejections(path);
CREATE TABLE bans(name TEXT, excerpt INTEGER, words TEXT);
CREATE TABLE amendments(excerpt INTEGER, stems BLOB);
CREATE TABLE notes(excerpt INTEGER, path TEXT, stems TEXT);
CREATE TABLE sequels(excerpt INTEGER, later INTEGER, likeness REAL, PRIMARY KEY (excerpt, later)) WITHOUT ROWID;
CREATE INDEX sequels_by_later ON sequels(later);
CREATE TABLE subjects(excerpt INTEGER PRIMARY KEY, mark TEXT, passages BLOB);
CREATE INDEX subjects_by_mark ON subjects(mark);
CREATE TABLE vectors(name TEXT PRIMARY KEY, vector BLOB);
CREATE TABLE placings(
    tree BLOB, path TEXT, subject TEXT, lead REAL, PRIMARY KEY (tree, path, subject)
) WITHOUT ROWID;
CREATE TABLE summaries(
    id INTEGER PRIMARY KEY, conversation INTEGER, number TEXT, time INTEGER, model TEXT, title TEXT, paths TEXT,
    text TEXT, kind TEXT, turns TEXT, verbatim TEXT, excerpt INTEGER, UNIQUE (conversation, number)
);
CREATE VIRTUAL TABLE observed USING fts5({database.WORD_COLUMNS});
CREATE VIRTUAL TABLE words USING fts5({database.WORD_COLUMNS});
CREATE VIRTUAL TABLE talk USING fts5({database.WORD_COLUMNS});
"""


def has_unplaced(db: Connection, repo: Repo) -> bool:
    """Whether a decision has been made since this work tree's last placing."""
    query = """SELECT 1 FROM subjects
        WHERE NOT EXISTS (SELECT 1 FROM placings WHERE tree = ? AND path = '' AND subject = mark) LIMIT 1"""
    return bool(repo.git_dir and db.execute(query, (os.fsencode(repo.root),)).fetchall())


class Place:
    """Where one project's conversations are kept and indexed. Its work trees and clones share both."""

    def __init__(self, repo: Repo) -> None:
        self.kept = personal_folders(repo, "conversations")
        cache = os.path.join(state.user_dir("cache"), "conversations")
        self._journals = journal_folders(repo)
        # The first is in use. The others go by the project's earlier names.
        self.folders = [os.path.join(cache, state.digest(folder)) for folder in self.kept]
        self.database, self.watch = (os.path.join(self.folders[0], name) for name in ("index.db", "watch"))
        self.lock = f"{self.folders[0]}.lock"

    def stamps(self) -> Stamps:
        """Of the folders of kept conversations that exist."""
        return {folder: stamp for folder in (*self.kept, *self._journals) if (stamp := state.stamp(folder))}
