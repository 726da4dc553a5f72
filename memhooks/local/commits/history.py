"""Reading the index of commits, as one work tree sees it."""

from __future__ import annotations

import os
import zlib

from memhooks.core import state
from memhooks.core.config import LOCAL
from memhooks.core.questions import Candidate
from memhooks.local import database
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from sqlite3 import Connection, Cursor
    from typing import Any

    from memhooks.core.repo import Repo
    from memhooks_adapters.base import Request

# The bits of a commit's `traits` column.
TELLING = 1  # the message says something once trailers and "wip" lists are set aside
REASON = 2  # it gives a reason
COSMETIC = 4  # its subject speaks of formatting, typos or comments
BOT = 8
BUMP = 16  # it only raises a dependency's version

_FEW_BUMPS = 3

VERSION = 2
# Ids rise in the order of indexing, so parents come before children. `parent` and `merged` are the first two.
SCHEMA = f"""
CREATE TABLE commits(
    id INTEGER PRIMARY KEY, sha TEXT NOT NULL UNIQUE, time INTEGER, files INTEGER, traits INTEGER, length INTEGER,
    fingerprint INTEGER, title_fingerprint INTEGER, number INTEGER, parent INTEGER, merged INTEGER
);
CREATE INDEX commits_by_time ON commits(time);
CREATE INDEX commits_by_number ON commits(number) WHERE number;
CREATE INDEX bumps ON commits(id) WHERE traits & {BUMP};
CREATE TABLE messages(id INTEGER PRIMARY KEY, text TEXT, first_files BLOB);
CREATE TABLE paths(id INTEGER PRIMARY KEY, name BLOB UNIQUE);
CREATE TABLE touches(path INTEGER, commit_id INTEGER, PRIMARY KEY (path, commit_id)) WITHOUT ROWID;
CREATE TABLE links(earlier INTEGER, later INTEGER, reverts INTEGER, PRIMARY KEY (earlier, later)) WITHOUT ROWID;
CREATE INDEX links_by_later ON links(later);
CREATE TABLE merges(commit_id INTEGER, merge INTEGER, PRIMARY KEY (commit_id, merge)) WITHOUT ROWID;
CREATE TABLE form_lines(line TEXT PRIMARY KEY, seen INTEGER) WITHOUT ROWID;
CREATE TABLE heads(sha TEXT PRIMARY KEY, reachable BLOB);
CREATE TABLE facts(name TEXT PRIMARY KEY, value TEXT);
CREATE VIRTUAL TABLE words USING fts5({database.WORD_COLUMNS}, content='');
"""


def index_path(repo: Repo) -> str:
    return repo.state("history.db")


def shallow_boundary(repo: Repo) -> str:
    """The commits at which a shallow clone's history stops, one a line."""
    try:
        with open(os.path.join(repo.common_dir or repo.root, "shallow"), encoding="ascii") as file:
            return file.read()
    except (OSError, ValueError):
        return ""


def fits_clone(db: Connection, repo: Repo) -> bool:
    """False once a shallow clone was deepened or cut, which changes what its commits reach and touch."""
    row = db.execute("SELECT value FROM facts WHERE name = 'shallow'").fetchone()
    return row is None or bool(row[0] == state.digest(shallow_boundary(repo)))


def stored_reach(db: Connection, head: str) -> bytes | None:
    """One byte per commit id, set where `head` reaches it; None unless that head is fully indexed."""
    row = db.execute("SELECT reachable FROM heads WHERE sha = ?", (head,)).fetchone()
    return zlib.decompress(row[0]) if row else None


class History:
    """The indexed commits that one HEAD reaches."""

    def __init__(self, repo: Repo, db: Connection, reach: bytes, missing: list[str] | None = None) -> None:
        self.db = db
        self.reach = reach
        self.missing = missing  # where the index is behind, the hashes that it lacks, newest first
        self.is_current = missing is None
        self.size = reach.count(1)
        self.newest_id = reach.rfind(1)
        self._prefix = repo.prefix
        self._bumps: set[int] | None = None

    def identity(self) -> str:
        """Ids may be kept for as long as this stays. It is empty until an earlier release's index is written to."""
        row = self.db.execute("SELECT value FROM facts WHERE name = 'identity'").fetchone()
        return str(row[0]) if row else ""

    def reaches(self, commit: int) -> bool:
        return commit < len(self.reach) and self.reach[commit] == 1

    def ids_of(self, hashes: Iterable[str]) -> dict[str, int]:
        listed = ",".join(f"'{sha}'" for sha in hashes if sha.isalnum())
        return dict(self.db.execute(f"SELECT sha, id FROM commits WHERE sha IN ({listed})"))

    def find(self, abbreviation: str) -> int | None:
        """The one commit whose hash starts so."""
        found = [commit for commit in starting_with(self.db, abbreviation.lower()) if self.reaches(commit)]
        return found[0] if len(found) == 1 else None

    def touching(self, path: str, limit: int) -> list[int]:
        """The commits that changed a file, or anything below a directory, newest first."""
        name = (self._prefix + path).rstrip("/").encode("utf-8", "surrogateescape")
        query = "SELECT id FROM paths WHERE name = ? OR (name > ? AND name < ?)"
        paths = database.id_list(row[0] for row in self.db.execute(query, (name, name + b"/", name + b"0")))
        rows = self.db.execute(f"SELECT DISTINCT commit_id FROM touches WHERE path IN {paths} ORDER BY 1 DESC")
        return [commit for (commit,) in self._first_reached(rows, limit)]

    def touching_before(self, path: str, commit: int) -> list[int]:
        return [one for one in self.touching(path, database.ALL) if one < commit]

    def bumps(self) -> set[int]:
        if self._bumps is None:
            self._bumps = {commit for (commit,) in self.db.execute(f"SELECT id FROM commits WHERE traits & {BUMP}")}
        return self._bumps

    def touching_with_few_bumps(self, path: str, limit: int) -> list[int]:
        """As `touching`, but bumps, of which a manifest has hundreds, do not use up the limit."""
        commits, bumps = self.touching(path, limit), self.bumps()
        if bumps.isdisjoint(commits):
            return commits
        if len(commits) == limit:
            commits = self.touching(path, limit + len(bumps))
        newest = [commit for commit in commits if commit in bumps][:_FEW_BUMPS]
        return [commit for commit in commits if commit not in bumps or commit in newest][:limit]

    def merges_of(self, commits: Iterable[int]) -> dict[int, int]:
        """For those that say little, the first merge of their branch that says more."""
        query = f"SELECT commit_id, merge FROM merges WHERE commit_id IN {database.id_list(commits)} ORDER BY 2 DESC"
        return {commit: merge for commit, merge in self.db.execute(query) if self.reaches(merge)}

    def touching_any(self, paths: Iterable[str], limit: int = database.ALL) -> set[int]:
        """With the merges that speak for them."""
        found = {commit for path in paths for commit in self.touching(path, limit)}
        return found.union(self.merges_of(found).values()) if found else found

    def siblings(self, path: str) -> list[str]:
        """The other paths that differ from this one only in their ending."""
        stem = (self._prefix + os.path.splitext(path)[0]).encode("utf-8", "surrogateescape")
        rows = self.db.execute("SELECT name FROM paths WHERE name > ? AND name < ? LIMIT 4", (stem + b".", stem + b"/"))
        names = (name.decode("utf-8", "surrogateescape").removeprefix(self._prefix) for (name,) in rows)
        return [name for name in names if name != path and os.path.splitext(name)[0] == os.path.splitext(path)[0]]

    def version_of(self, commits: list[int]) -> str:
        """A name for the history of a path, from `touching`, that changes when that history does."""
        return f"{self.db.execute('SELECT sha FROM commits WHERE id = ?', commits[:1]).fetchone()[0]} {sum(commits)}"

    def between(self, request: Request, limit: int, *, oldest_first: bool = False) -> list[tuple[int, int, int]]:
        """Id, time and traits of the commits in a request's dates."""
        order = "ASC" if oldest_first else "DESC"
        query = f"SELECT id, time, traits FROM commits WHERE time BETWEEN ? AND ? ORDER BY time {order}, id {order}"
        return self._first_reached(self.db.execute(query, database.time_span(request)), limit)

    def time_of(self, commit: int) -> int:
        return int(self.db.execute("SELECT time FROM commits WHERE id = ?", (commit,)).fetchone()[0])

    def reverted_by(self, commit: int) -> int | None:
        """The revert that still stands, if there is one."""
        rows = self.db.execute("SELECT later FROM links WHERE earlier = ? AND reverts ORDER BY 1 DESC", (commit,))
        standing = (later for (later,) in rows.fetchall() if self.reaches(later) and not self.reverted_by(later))
        return next(standing, None)

    def memory(self, commit: int, score: float | None = None, why: str = "") -> Memory:
        query = """SELECT sha, time, text, first_files, EXISTS (SELECT 1 FROM links WHERE earlier = id AND reverts)
            FROM commits JOIN messages USING (id) WHERE id = ?"""
        sha, seconds, text, files, was_reverted = self.db.execute(query, (commit,)).fetchone()
        revert = was_reverted and self.reverted_by(commit)
        return Memory(
            sha,
            text,
            backend=LOCAL,
            source=f"commit {sha[:8]}",
            date=database.day_of(seconds),
            score=score,
            why=why,
            title=text.partition("\n")[0],
            type="commit",
            paths=[name.removeprefix(self._prefix) for name in files.decode(errors="replace").split("\0") if name],
            status=f"reverted by {self.db.execute(query, (revert,)).fetchone()[0][:8]}" if revert else "",
        )

    def candidate(
        self, commit: int, score: float | None = None, evidence: dict[str, float] | None = None, why: str = ""
    ) -> Candidate:
        """A reverted commit is followed by its revert, which says what went wrong."""
        memory = self.memory(commit, score, why)
        revert = memory.status and self.reverted_by(commit)
        return Candidate(memory, evidence, [self.memory(revert, score, f"reverts {memory.id[:8]}")] if revert else ())

    def newest_with(self, mask: int, traits: int, limit: int) -> dict[str, int]:
        """Hashes and ids of the commits that have just these of the masked traits."""
        rows = self.db.execute("SELECT id, sha FROM commits WHERE traits & ? = ? ORDER BY id DESC", (mask, traits))
        return {sha: commit for commit, sha in self._first_reached(rows, limit)}

    def links(self, *, reverts: bool) -> list[tuple[int, int]]:
        """(earlier, later) wherever one commit reverts another, or else only cites it."""
        return self.db.execute("SELECT earlier, later FROM links WHERE reverts = ?", (reverts,)).fetchall()

    def details(self, commits: list[int]) -> list[tuple[Any, ...]]:
        """Id, time, traits, message, length of prose, number of files and their paths in git; newest first."""
        listed = database.id_list(commits)
        paths: dict[int, list[str]] = {commit: [] for commit in commits}
        query = f"SELECT commit_id, name FROM touches JOIN paths ON id = path WHERE +commit_id IN {listed}"
        for commit, name in self.db.execute(query):
            paths[commit].append(name.decode("utf-8", "surrogateescape"))
        query = "SELECT id, time, traits, text, length, files FROM commits JOIN messages USING (id)"
        return [(*row, paths[row[0]]) for row in self.db.execute(f"{query} WHERE id IN {listed} ORDER BY 1 DESC")]

    def messages_by_people(self) -> Iterator[str]:
        """In every indexed branch, but for merges, which only repeat the message of what they merge."""
        query = "SELECT text FROM commits JOIN messages USING (id) WHERE files AND NOT traits & ?"
        return (text for (text,) in self.db.execute(query, (BOT,)))

    def _first_reached(self, rows: Cursor, limit: int) -> list[Any]:
        reached = (row for row in rows if self.reaches(row[0]))
        return [row for _, row in zip(range(limit), reached, strict=False)]


def evidence_of(traits: int) -> dict[str, float]:
    return {"commit": 1, "says nothing": not traits & TELLING, "routine": bool(traits & (COSMETIC | BOT))}


def starting_with(db: Connection, abbreviation: str) -> list[int]:
    query = "SELECT id FROM commits WHERE sha >= ? AND sha < ? LIMIT 2"
    return [commit for (commit,) in db.execute(query, (abbreviation, abbreviation + "g"))]


def open_history(repo: Repo, head: str, seconds: float) -> History | None:
    """What the index has for this HEAD; None if there is no usable index.

    An index that is behind is still filtered exactly, provided that git can say how within `seconds`.
    """
    db = database.open_existing(index_path(repo), VERSION)
    if db is None or not fits_clone(db, repo):
        return None
    if (reach := stored_reach(db, head)) is not None:
        return History(repo, db, reach)
    from memhooks.local.commits import reachability

    partial = reachability.from_known_head(repo, db, head, seconds)
    return History(repo, db, bytes(partial[0]), partial[1]) if partial else None
