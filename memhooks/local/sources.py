"""The two indexes, opened for one recall and brought up to date as far as the caller can wait."""

from __future__ import annotations

from memhooks.core import jobs
from memhooks.core.errors import MemHooksError
from memhooks.local import database, relevance
from memhooks.local.commits.history import index_path, open_history
from memhooks.local.matching import Query, WordIndex
from memhooks.local.records import index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memhooks.core.repo import Repo
    from memhooks.local.commits.history import History
    from memhooks_adapters.base import Request

# These bound a hook's word search, so that it takes as long in a huge history as in a large one.
_HOOK_COMMITS = 40_000
_HOOK_ROWS_PER_TERM = 600
_HOOK_COMMITS_READ = 100
_HOOK_RECORDS_READ = 100
_HOOK_WAIT_SECONDS = 0.3


class Sources:
    """`delay` says what is not indexed yet. A patient caller waits for it; a hook reads a few changes itself."""

    def __init__(self, repo: Repo, *, patient: bool) -> None:
        self.repo = repo
        self.patient = patient
        self.head = repo.head() or ""
        self.delay = ""
        self._most = -1 if patient else _HOOK_ROWS_PER_TERM
        if patient:
            from memhooks.local.refresh import refresh

            refresh(repo)
        self.history = self._open_history()
        self.commit_words = self._commit_words(self.history) if self.history else None
        self.records: index.Records | None = None
        self.record_words: WordIndex | None = None
        self.open_records(index.current_count(repo))

    def query(self, terms: Iterable[str]) -> Query:
        return Query(terms, [index for index in (self.commit_words, self.record_words) if index])

    def subject_of(self, request: Request) -> Query:
        return self.query(relevance.subject_terms(request.query))

    def open_records(self, count: int | None = None) -> None:
        """Without a `count` that is known to be current, look at the files first."""
        path = index.index_path(self.repo)
        db = database.open_existing(path, index.VERSION) if count else None
        if count is None or (count and db is None):
            count = self._update_records()
            db = database.open_existing(path, index.VERSION) if count else None
        self.records = index.Records(db, count) if db else None
        self.record_words = None
        if self.records:
            self.record_words = WordIndex(self.records.db, count, self.records.newest_id, most=self._most)

    def close(self) -> None:
        for source in (self.history, self.records):
            if source:
                source.db.close()

    def _open_history(self) -> History | None:
        if not self.head:
            return None
        history = open_history(self.repo, self.head, _HOOK_WAIT_SECONDS)
        if history and history.is_current:
            return history
        from memhooks.local.commits import indexer

        if indexer.catch_up(self.repo, self.head, _HOOK_COMMITS_READ, _HOOK_WAIT_SECONDS):
            history = open_history(self.repo, self.head, _HOOK_WAIT_SECONDS)
        else:
            self.delay = "the local index is still being built"
        jobs.start(self.repo, "index")  # even so, since new commits may bring new record folders
        return history

    def _commit_words(self, history: History) -> WordIndex:
        oldest = 0 if self.patient else max(history.newest_id - _HOOK_COMMITS, 0)
        size = history.size if self.patient else min(history.size, _HOOK_COMMITS)
        return WordIndex(history.db, size, history.newest_id, oldest=oldest, most=self._most)

    def _update_records(self) -> int:
        from memhooks.local.records import indexer

        if self.patient:
            return indexer.update(self.repo)
        try:
            return indexer.update(self.repo, most=_HOOK_RECORDS_READ, wait=_HOOK_WAIT_SECONDS)
        except MemHooksError:
            self.delay = "Markdown records are still being indexed"
            jobs.start(self.repo, "index")
            return 0


def discard_indexes(repo: Repo) -> None:
    for path in (index_path(repo), index.index_path(repo)):
        database.discard(path)
