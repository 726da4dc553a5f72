"""The vectors of one model, for memories and for questions. Like the index, the file is disposable."""

from __future__ import annotations

import time

from memhooks.core import state
from memhooks.local import database
from memhooks.local.embeddings import vectors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from sqlite3 import Connection

    from memhooks.core.repo import Repo
    from memhooks.local.embeddings.choice import Choice

VERSION = 1
# An owner is COMMITS, which all work trees share, or the name of the work tree whose records these are.
# A question without a vector waits for the next time that the model is loaded.
SCHEMA = """
CREATE TABLE model(name TEXT, sample BLOB, baseline REAL);
CREATE TABLE passages(id INTEGER PRIMARY KEY, owner TEXT, name TEXT, signs BLOB NOT NULL, vector BLOB NOT NULL);
CREATE INDEX passages_by_owner ON passages(owner, signs);
CREATE TABLE finished(owner TEXT PRIMARY KEY, version TEXT);
CREATE TABLE questions(text TEXT PRIMARY KEY, vector BLOB);
CREATE TABLE turns(prompt TEXT PRIMARY KEY, time REAL);
"""
COMMITS = ""
_QUESTIONS_KEPT = 5000
_TURN_SECONDS = 3600


class DamageError(database.Error):
    """SQLite can read the file, but it does not hold what we wrote."""


class Store:
    """`sample` is the model's vector for a fixed text, and `baseline` the cosine that it gives unrelated texts."""

    def __init__(self, db: Connection, sample: bytes, baseline: float) -> None:
        self.db = db
        self.sample = sample
        self.baseline = baseline

    def close(self) -> None:
        self.db.close()

    def names(self, owner: str) -> set[str]:
        return {name for (name,) in self.db.execute("SELECT name FROM passages WHERE owner = ?", (owner,))}

    def owners(self) -> list[str]:
        return [owner for (owner,) in self.db.execute("SELECT DISTINCT owner FROM passages")]

    def signs(self, owner: str) -> dict[int, int]:
        rows = self.db.execute("SELECT id, CAST(signs AS BLOB) FROM passages WHERE owner = ?", (owner,))
        return {passage: int.from_bytes(signs or b"") for passage, signs in rows}

    def passages(self, ids: Iterable[int]) -> list[tuple[str, bytes]]:
        rows = self.db.execute(f"SELECT name, vector FROM passages WHERE id IN {database.id_list(ids)}")
        return [(name, self._sound(vector)) for name, vector in rows]

    def add(self, passages: Iterable[tuple[str, str, bytes]]) -> None:
        """Each is an owner, a memory's name and a vector."""
        rows = [(owner, name, vectors.signs(vector), vector) for owner, name, vector in passages]
        with self.db:
            self.db.executemany("INSERT INTO passages VALUES (NULL, ?, ?, ?, ?)", rows)

    def drop(self, owner: str, names: set[str]) -> None:
        rows = self.db.execute("SELECT id, name FROM passages WHERE owner = ?", (owner,)) if names else ()
        listed = database.id_list(passage for passage, name in rows if name in names)
        with self.db:
            self.db.execute(f"DELETE FROM passages WHERE id IN {listed}")

    def finished(self) -> dict[str, str]:
        """For each work tree, the version of its memories that was last embedded in full."""
        return dict(self.db.execute("SELECT owner, version FROM finished"))

    def finish(self, owner: str, version: str) -> None:
        with self.db:
            self.db.execute("INSERT OR REPLACE INTO finished VALUES (?, ?)", (owner, version))

    def question(self, text: str) -> bytes | None:
        row = self.db.execute("SELECT vector FROM questions WHERE text = ? AND vector NOTNULL", (text,)).fetchone()
        return self._sound(row[0]) if row else None

    def keep_questions(self, questions: Sequence[tuple[str, bytes | None]]) -> None:
        with self.db:
            self.db.executemany("INSERT OR REPLACE INTO questions VALUES (?, ?)", questions)
            oldest = "(SELECT max(rowid) FROM questions) - ?"
            self.db.execute(f"DELETE FROM questions WHERE rowid <= {oldest}", (_QUESTIONS_KEPT,))

    def waiting_questions(self, limit: int) -> list[str]:
        query = "SELECT text FROM questions WHERE vector ISNULL ORDER BY rowid DESC LIMIT ?"
        return [text for (text,) in self.db.execute(query, (limit,))]

    def claim_turn(self, prompt: str) -> bool:
        """True for the first hook that asks under this prompt: it alone may load the model."""
        now = time.time()
        with self.db:
            self.db.execute("DELETE FROM turns WHERE abs(time - ?) > ?", (now, _TURN_SECONDS))
            claim = self.db.execute("INSERT OR IGNORE INTO turns VALUES (?, ?)", (state.digest(prompt), now))
        return claim.rowcount == 1

    def is_sound(self) -> bool:
        misshapen = "SELECT 1 FROM {} WHERE vector NOTNULL AND (typeof(vector) != 'blob' OR length(vector) != ?)"
        try:
            return self.db.execute("PRAGMA quick_check").fetchall() == [("ok",)] and not any(
                self.db.execute(misshapen.format(table), (len(self.sample),)).fetchone()
                for table in ("passages", "questions")
            )
        except database.Error as error:
            if database.is_damage(error):
                return False
            raise

    def disown(self) -> None:
        """The model is no longer the one that made these vectors, so nobody may use them."""
        with self.db:
            self.db.execute("DELETE FROM model")

    def _sound(self, vector: object) -> bytes:
        if not isinstance(vector, bytes) or len(vector) != len(self.sample):
            raise DamageError("a vector is damaged")
        return vector


def store_path(repo: Repo) -> str:
    return repo.state("meaning.db")


def open_store(choice: Choice) -> Store | None:
    """None unless there is a sound store of the chosen model."""
    if db := database.open_existing(store_path(choice.repo), VERSION):
        try:
            row = db.execute("SELECT sample, baseline FROM model WHERE name = ?", (choice.model,)).fetchone()
        except database.Error as error:
            if not database.is_damage(error):
                raise
            row = None
        if row and isinstance(row[0], bytes) and isinstance(row[1], float):
            return Store(db, *row)
        db.close()
    return None


def new_store(choice: Choice, sample: bytes, baseline: float) -> Store:
    """An empty store in place of any other. The caller holds the builder's lock."""
    database.discard(store_path(choice.repo))
    db = database.open_or_create(store_path(choice.repo), VERSION, SCHEMA)
    with db:
        db.execute("INSERT INTO model VALUES (?, ?, ?)", (choice.model, sample, baseline))
    return Store(db, sample, baseline)
