"""Bringing the whole local index up to date."""

from contextlib import closing

from memhooks.core import jobs
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.commits import graph, history, indexer
from memhooks.local.records import indexer as record_indexer

_WAIT_SECONDS = 3600.0


class Refreshed:
    def __init__(self) -> None:
        self.commits = 0
        self.new_commits = 0
        self.records = 0


def refresh(repo: Repo, progress: indexer.Progress | None = None, wait: float = _WAIT_SECONDS) -> Refreshed:
    """Index the commits that HEAD reaches and the Markdown records. If another indexer is at work, wait for it."""
    result = Refreshed()
    try:
        with Lock(jobs.lock_path(repo, "index"), wait):
            if head := repo.head():
                result.new_commits = indexer.update(repo, head, progress)
                if indexed := history.open_history(repo, head, wait):
                    with closing(indexed.db):
                        result.commits = indexed.size
            result.records = record_indexer.update(repo, search_folders=True)
    except database.Error as error:
        raise MemHooksError(f"cannot write the index in {repo.state()}: {error}") from None
    if graph.is_due(repo, result.commits):
        jobs.start(repo, "graph", str(result.commits))
    return result
