"""Which indexed commits a HEAD reaches. The index only grows, so this is what keeps other branches out."""

from __future__ import annotations

import zlib

from memhooks.core import git
from memhooks.local.commits import graph

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

    from memhooks.core.repo import Repo

_HEADS_KEPT = 64
_HASHES_PER_QUERY = 900
# After checking out an old commit, this one walk is all that stands between a hook and the whole index.
_PATIENCE = 3


def from_known_head(
    repo: Repo, db: Connection, head: str, seconds: float | None = None
) -> tuple[bytearray, list[str]] | None:
    """The reach of `head` and its unindexed commits, newest first, from the difference to the last indexed head."""
    known = db.execute("SELECT sha, reachable FROM heads ORDER BY rowid DESC LIMIT 1").fetchone()
    if not known:
        return None
    if seconds and db.execute("SELECT 1 FROM commits WHERE sha = ?", (head,)).fetchone():
        seconds *= _PATIENCE
    command = ("rev-list", "--date-order", "--left-right", f"{known[0]}...{head}")
    try:
        sides = git.run(repo, *command, timeout=seconds, env=graph.environment(repo)).decode().split()
    except git.GitError:  # the old head was pruned, or time is up
        return None
    reach = bytearray(zlib.decompress(known[1])).ljust(id_bound(db), b"\0")
    missing = []
    for start in range(0, len(sides), _HASHES_PER_QUERY):
        batch = sides[start : start + _HASHES_PER_QUERY]
        query = f"SELECT sha, id FROM commits WHERE +id < {len(reach)} AND sha IN ({','.join('?' * len(batch))})"
        ids = dict(db.execute(query, [line[1:] for line in batch]))
        for line in batch:
            if commit := ids.get(line[1:]):
                reach[commit] = line[0] == ">"
            elif line[0] == ">":
                missing.append(line[1:])
    return reach, missing


def from_scratch(repo: Repo, db: Connection, head: str) -> tuple[bytearray, list[str]]:
    """The same, by walking the whole history."""
    ids = dict(db.execute("SELECT sha, id FROM commits"))
    reach = bytearray(id_bound(db))
    missing = []
    for sha in git.text(repo, "rev-list", "--date-order", head, "--").split():
        if sha in ids:
            reach[ids[sha]] = 1
        else:
            missing.append(sha)
    return reach, missing


def store(db: Connection, head: str, reach: bytearray) -> None:
    with db:
        db.execute("INSERT OR REPLACE INTO heads VALUES (?, ?)", (head, zlib.compress(reach)))
        db.execute("DELETE FROM heads WHERE rowid <= (SELECT max(rowid) FROM heads) - ?", (_HEADS_KEPT,))


def id_bound(db: Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) + 1 FROM commits").fetchone()[0])
