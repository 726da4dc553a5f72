"""Adding commits to the index."""

from collections.abc import Callable
from contextlib import closing
from sqlite3 import Connection

from memhooks.core import git, jobs, state
from memhooks.core.locks import Lock, LockBusyError
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.commits import history, reachability
from memhooks.local.commits.messages import Message, fingerprint
from memhooks.local.commits.reader import Commit, batches

Progress = Callable[[int, int], None]

_MAX_FILES_KEPT = 2000
_FILES_SHOWN = 12
_MAX_LINKS = 20
_REVERT_REACH = 5000


def update(repo: Repo, head: str, progress: Progress | None = None) -> tuple[int, int]:
    """Index what `head` reaches; return how many commits that is, and how many were new. The caller holds the lock."""
    try:
        return _update(repo, head, progress)
    except database.Error as error:
        if not database.is_damage(error):
            raise
    database.discard(history.index_path(repo))
    return _update(repo, head, progress)


def catch_up(repo: Repo, head: str, behind: history.History | None, most: int, seconds: float) -> bool:
    """Index at once if no more than `most` commits are missing, as after a commit or a small pull."""
    missing = behind.missing if behind else git.text(repo, "rev-list", f"--max-count={most + 1}", head, "--").split()
    if len(missing or ()) > most:
        return False
    try:
        with Lock(jobs.lock_path(repo, "index"), seconds), closing(_open(repo)) as db:
            # Unless another indexer has added commits meanwhile, git need not be asked again.
            is_exact = behind and len(behind.reach) == reachability.id_bound(db)
            _add_missing(
                repo, db, head, None, (bytearray(behind.reach), missing or []) if behind and is_exact else None
            )
    except LockBusyError:
        return False
    return True


def _update(repo: Repo, head: str, progress: Progress | None) -> tuple[int, int]:
    with closing(_open(repo)) as db:
        return _add_missing(repo, db, head, progress)


def _add_missing(
    repo: Repo, db: Connection, head: str, progress: Progress | None, known: tuple[bytearray, list[str]] | None = None
) -> tuple[int, int]:
    if (stored := history.stored_reach(db, head)) is not None:
        return stored.count(1), 0
    reach, missing = known or reachability.from_known_head(repo, db, head) or reachability.from_scratch(repo, db, head)
    writer = _Writer(db, set(history.shallow_boundary(repo).split()))
    done = 0
    for commits in batches(repo, missing):
        done += writer.add(commits)
        if progress:
            progress(done, len(missing))
    reachability.store(db, head, reach + b"\1" * done)
    return reach.count(1) + done, done


def _open(repo: Repo) -> Connection:
    path = history.index_path(repo)
    db = database.open_or_create(path, history.VERSION, history.SCHEMA)
    if not history.fits_clone(db, repo):
        db.close()
        database.discard(path)
        db = database.open_or_create(path, history.VERSION, history.SCHEMA)
    db.execute("PRAGMA synchronous = OFF")  # a power cut can only damage what is rebuilt anyway
    db.execute("PRAGMA cache_size = -32000")
    with db:
        boundary = state.digest(history.shallow_boundary(repo))
        db.execute("INSERT OR IGNORE INTO facts VALUES ('shallow', ?)", (boundary,))
    return db


class _Writer:
    def __init__(self, db: Connection, boundary: set[str]) -> None:
        self._db = db
        self._boundary = boundary
        self._paths: dict[bytes, int] = {}

    def add(self, commits: list[Commit]) -> int:
        db = self._db
        first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM commits").fetchone()[0]
        rows, texts, touches, messages = [], [], [], []
        with db:
            for commit, (sha, seconds, files, fields) in enumerate(commits, first):
                message = Message._make(fields)
                messages.append((commit, message))
                # Where a shallow history stops, git credits the commit with every file.
                count, files = (-1, []) if sha in self._boundary else (len(files), files[:_MAX_FILES_KEPT])
                rows.append(
                    (
                        commit,
                        sha,
                        seconds,
                        count,
                        message.traits,
                        message.prose_length,
                        message.fingerprint,
                        message.subject_fingerprint,
                    )
                )
                texts.append((commit, message.text, b"\0".join(files[:_FILES_SHOWN])))
                touches += [(self._paths.get(name) or self._path_id(name), commit) for name in files]
            db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            db.executemany("INSERT INTO messages VALUES (?, ?, ?)", texts)
            db.executemany(
                "INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)",
                ((commit, m.title_words, m.body_words) for commit, m in messages),
            )
            db.executemany("INSERT OR IGNORE INTO touches VALUES (?, ?)", touches)
            for commit, message in messages:
                if message.cites or message.reverts_subject:
                    self._link(commit, message)
        return len(rows)

    def _path_id(self, name: bytes) -> int:
        self._db.execute("INSERT OR IGNORE INTO paths(name) VALUES (?)", (name,))
        row = self._db.execute("SELECT id FROM paths WHERE name = ?", (name,)).fetchone()
        return self._paths.setdefault(name, row[0])

    def _link(self, commit: int, message: Message) -> None:
        links = {}
        for abbreviation in message.cites[:_MAX_LINKS]:
            found = history.starting_with(self._db, abbreviation)
            if len(found) == 1 and found[0] < commit:
                links[found[0]] = abbreviation in message.reverts
        if message.reverts_subject and not any(links.values()):
            # After a rebase or a squash the hash is gone, but the quoted subject still names the commit.
            query = "SELECT id FROM commits WHERE id BETWEEN ? AND ? AND title_fingerprint = ? ORDER BY id DESC LIMIT 1"
            for (earlier,) in self._db.execute(
                query, (commit - _REVERT_REACH, commit - 1, fingerprint(message.reverts_subject))
            ).fetchall():
                links[earlier] = True
        rows = [(earlier, commit, reverts) for earlier, reverts in links.items()]
        self._db.executemany("INSERT INTO links VALUES (?, ?, ?)", rows)
