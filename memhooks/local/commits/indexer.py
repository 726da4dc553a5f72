"""Adding commits to the index."""

from collections.abc import Callable
from contextlib import closing
from sqlite3 import Connection

from memhooks.core import git, jobs, state
from memhooks.core.locks import Lock, LockBusyError
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.commits import history, reachability
from memhooks.local.commits.forms import TEMPLATE, Forms
from memhooks.local.commits.links import Links
from memhooks.local.commits.messages import Message, read_message
from memhooks.local.commits.reader import Commit, batches

Progress = Callable[[int, int], None]

_MAX_FILES_KEPT = 2000
_FILES_SHOWN = 12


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
    writer = _Writer(repo, db)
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
        db.execute("INSERT OR IGNORE INTO facts VALUES ('identity', hex(randomblob(8)))")
    return db


class _Writer:
    def __init__(self, repo: Repo, db: Connection) -> None:
        self._db = db
        self._boundary = set(history.shallow_boundary(repo).split())
        self._forms = Forms(repo, db)
        self._paths: dict[bytes, int] = {}

    def add(self, commits: list[Commit]) -> int:
        db = self._db
        first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM commits").fetchone()[0]
        ids = {commit[0]: row for row, commit in enumerate(commits, first)}
        links = Links(db)
        rows, texts, touches = [], [], []
        with db:
            messages = dict(enumerate(self._messages(commits), first))
            for commit, (sha, seconds, parents, _, files, _) in enumerate(commits, first):
                message = messages[commit]
                # Where a shallow history stops, git credits the commit with every file.
                count, files = (-1, []) if sha in self._boundary else (len(files), files[:_MAX_FILES_KEPT])
                parent, merged, *_ = *(ids.get(one) or self._id_of(one) for one in parents), 0, 0
                links.branches.parents[commit] = parent, merged
                marks = (message.traits, message.prose_length, message.fingerprint, message.subject_fingerprint)
                rows.append((commit, sha, seconds, count, *marks, message.number, parent, merged))
                texts.append((commit, message.text, b"\0".join(files[:_FILES_SHOWN])))
                touches += [(self._paths.get(name) or self._path_id(name), commit) for name in files]
            db.executemany("INSERT INTO commits VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            db.executemany("INSERT INTO messages VALUES (?, ?, ?)", texts)
            db.executemany(
                "INSERT INTO words(rowid, title, body) VALUES (?, ?, ?)",
                ((commit, m.title_words, m.body_words) for commit, m in messages.items()),
            )
            db.executemany("INSERT OR IGNORE INTO touches VALUES (?, ?)", touches)
            for commit, message in messages.items():
                links.add(commit, message)
        return len(rows)

    def _messages(self, commits: list[Commit]) -> list[Message]:
        """Without the project's pull request forms, which only the whole history shows."""
        forms, messages = self._forms, [Message._make(commit[-1]) for commit in commits]
        paths = set(filter(TEMPLATE.fullmatch, {name for commit in commits for name in commit[4]}))
        templates = [(commit[0], path) for commit in commits for path in paths.intersection(commit[4])] if paths else []
        forms.learn(templates, {message.subject_fingerprint: message.text for message in messages if message.number})
        return [
            read_message(message.text, commit[3], forms.lines) if forms.is_in(message.text) else message
            for commit, message in zip(commits, messages, strict=True)
        ]

    def _id_of(self, sha: str) -> int:
        return next(iter(history.starting_with(self._db, sha)), 0)

    def _path_id(self, name: bytes) -> int:
        self._db.execute("INSERT OR IGNORE INTO paths(name) VALUES (?)", (name,))
        row = self._db.execute("SELECT id FROM paths WHERE name = ?", (name,)).fetchone()
        return self._paths.setdefault(name, row[0])
