"""A private commit-graph with changed-path filters, which halves blame and leaves the user's objects alone."""

from __future__ import annotations

import os

from memhooks.core import git, jobs, state
from memhooks.core.files import remove, write_atomic
from memhooks.core.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

_WORTHWHILE_COMMITS = 2000


def is_due(repo: Repo, commits: int) -> bool:
    """Whether enough commits have come since it was last written."""
    return bool(commits - (state.load(repo.state("objects", "size")) or 0) >= _WORTHWHILE_COMMITS)


def graph_job(repo: Repo, commits: str) -> None:
    with Lock(jobs.lock_path(repo, "graph", commits), wait=0.1):
        if head := repo.head():
            _write(repo, head, int(commits))


def _write(repo: Repo, head: str, commits: int) -> None:
    state.save(repo.state("objects", "size"), commits)  # first, so that a clone that cannot have one is not retried
    real_objects = os.path.join(repo.common_dir or "", "objects")
    relative = os.path.relpath(real_objects, repo.state("objects"))  # so that the repository can be moved
    write_atomic(repo.state("objects", "info", "alternates"), os.fsencode(relative) + b"\n")
    remove(repo.state("objects", "info", "commit-graph.lock"))
    env = {"GIT_OBJECT_DIRECTORY": repo.state("objects"), **git.SMALL_CACHES}
    git.run(repo, "commit-graph", "write", "--stdin-commits", "--changed-paths", stdin=head.encode(), env=env)


def environment(repo: Repo) -> dict[str, str]:
    """What makes git use the graph, if there is one."""
    is_there = os.path.exists(repo.state("objects", "info", "commit-graph"))
    return {"GIT_OBJECT_DIRECTORY": repo.state("objects")} if is_there else {}
