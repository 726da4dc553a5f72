"""What MemHooks needs of the machine, beyond Python."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing

from memhooks.core import git
from memhooks.core.repo import Repo
from memhooks.install.wiring import Obstacle


def missing(repo: Repo) -> Iterator[Obstacle]:
    wanted = "{}.{}".format(*git.OLDEST_VERSION)
    try:
        if repo.git_dir and (found := git.version(repo)) < git.OLDEST_VERSION:
            yield Obstacle("git {}.{} is too old".format(*found), f"install git {wanted} or later")
    except git.GitError:
        yield Obstacle("git is not on PATH, or does not start", f"install git {wanted} or later")
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(words)")
    except sqlite3.OperationalError:
        cause = f"this Python's SQLite ({sqlite3.sqlite_version}) has no FTS5, its full-text search"
        yield Obstacle(cause, "install MemHooks under a Python that has it, such as python.org's or uv's")
