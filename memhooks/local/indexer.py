"""Adding commits to the index."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from sqlite3 import Connection

from memhooks.core import git, state
from memhooks.core.locks import Lock, LockBusyError
from memhooks.core.repo import Repo
from memhooks.local import database, history, jobs, reachability
from memhooks.local.messages import Message, fingerprint, read_message

Progress = Callable[[int, int], None]

# Each batch is one git process and one transaction: memory stays flat, and a killed indexer loses little.
_BATCH = 4000
_BATCHES_AHEAD = 2
_MAX_FILES_KEPT = 2000
_FILES_SHOWN = 12
_MAX_LINKS = 20
_LAST_SECOND = 32_503_680_000  # a forged date must not overflow the calendar
# With -z, a commit is an empty field, these four fields, and its file names; no field can hold a NUL.
_FORMAT = "--format=%x00%H%x00%ct%x00%an%x00%B"


def update(repo: Repo, head: str, progress: Progress | None = None) -> int:
    """Index what `head` reaches and return how many commits were new. The caller holds the index lock."""
    try:
        return _update(repo, head, progress)
    except database.Error as error:
        if not database.is_damage(error):
            raise
    database.discard(history.index_path(repo))
    return _update(repo, head, progress)


def catch_up(repo: Repo, head: str, most: int, seconds: float) -> bool:
    """Index at once if no more than `most` commits are missing, as after a commit or a small pull."""
    try:
        with Lock(jobs.lock_path(repo, "index"), seconds), closing(_open(repo)) as db:
            known = reachability.from_known_head(repo, db, head, seconds)
            missing = known[1] if known else git.text(repo, "rev-list", f"--max-count={most + 1}", head, "--").split()
            if len(missing) > most:
                return False
            _add_missing(repo, db, head, None)
    except LockBusyError:
        return False
    return True


def _update(repo: Repo, head: str, progress: Progress | None) -> int:
    with closing(_open(repo)) as db:
        return _add_missing(repo, db, head, progress)


def _add_missing(repo: Repo, db: Connection, head: str, progress: Progress | None) -> int:
    if history.stored_reach(db, head) is not None:
        return 0
    reach, missing = reachability.from_known_head(repo, db, head) or reachability.from_scratch(repo, db, head)
    writer = _Writer(db, set(history.shallow_boundary(repo).split()))
    done = 0
    for log in _logs(repo, missing):
        done += writer.add(log)
        if progress:
            progress(done, len(missing))
    if done >= _BATCH:
        with db:  # one segment in place of many, which every word look-up would visit
            db.execute("INSERT INTO words(words) VALUES ('optimize')")
    reachability.store(db, head, reach + b"\1" * done)
    return done


def _open(repo: Repo) -> Connection:
    path = history.index_path(repo)
    db = database.open_or_create(path, history.VERSION, history.SCHEMA)
    if not history.fits_clone(db, repo):
        db.close()
        database.discard(path)
        db = database.open_or_create(path, history.VERSION, history.SCHEMA)
    with db:
        boundary = state.digest(history.shallow_boundary(repo))
        db.execute("INSERT OR IGNORE INTO facts VALUES ('shallow', ?)", (boundary,))
    return db


def _logs(repo: Repo, newest_first: list[str]) -> Iterator[bytes]:
    """git's output for each batch, oldest batch first. git works ahead while the caller writes."""
    with ThreadPoolExecutor(_BATCHES_AHEAD) as pool:
        running: deque[Future[bytes]] = deque()
        for end in range(len(newest_first), 0, -_BATCH):
            running.append(pool.submit(_log, repo, newest_first[max(end - _BATCH, 0) : end]))
            if len(running) > _BATCHES_AHEAD:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _log(repo: Repo, hashes: list[str]) -> bytes:
    command = ["log", "--no-walk=unsorted", "--stdin", "-z", "--no-notes", "--no-mailmap", _FORMAT]
    command.append(f"-O{os.devnull}")  # git fails if the file that `diff.orderFile` names is missing
    listed = "\n".join(hashes).encode()
    try:
        return git.run(repo, *command, "--name-only", "--no-renames", stdin=listed, env=git.SMALL_CACHES)
    except git.GitError:  # a clone without trees has messages but no file names
        return git.run(repo, *command, stdin=listed)


def _commits(log: bytes) -> list[tuple[str, int, str, str, list[bytes]]]:
    """Hash, time, author, message and files of each commit, oldest first."""
    fields = log.split(b"\0")
    commits = []
    start = 1
    while start + 4 < len(fields):
        sha, seconds, author, message = fields[start : start + 4]
        end = fields.index(b"", start + 4)
        files = fields[start + 4 : end]
        if files:
            files[0] = files[0].removeprefix(b"\n")
        when = min(int(seconds), _LAST_SECOND) if seconds.isdigit() else 0
        commits.append((sha.decode(), when, _decode(author), _decode(message), files))
        start = end + 1
    return commits[::-1]


def _decode(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


class _Writer:
    def __init__(self, db: Connection, boundary: set[str]) -> None:
        self._db = db
        self._boundary = boundary
        self._paths: dict[bytes, int] = {}

    def add(self, log: bytes) -> int:
        db = self._db
        first = db.execute("SELECT coalesce(max(id), 0) + 1 FROM commits").fetchone()[0]
        rows, texts, touches, messages = [], [], [], []
        with db:
            for commit, (sha, seconds, author, text, files) in enumerate(_commits(log), first):
                message = read_message(text, author)
                messages.append((commit, message))
                # Where a shallow history stops, git credits the commit with every file.
                count, files = (-1, []) if sha in self._boundary else (len(files), files[:_MAX_FILES_KEPT])
                subject = fingerprint(message.text.partition("\n")[0])
                rows.append(
                    (commit, sha, seconds, count, message.traits, message.prose_length, message.fingerprint, subject)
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
            query = "SELECT id FROM commits WHERE id < ? AND title_fingerprint = ? ORDER BY id DESC LIMIT 1"
            for (earlier,) in self._db.execute(query, (commit, fingerprint(message.reverts_subject))).fetchall():
                links[earlier] = True
        rows = [(earlier, commit, reverts) for earlier, reverts in links.items()]
        self._db.executemany("INSERT INTO links VALUES (?, ?, ?)", rows)
