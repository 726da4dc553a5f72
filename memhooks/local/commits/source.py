"""Commits behind the Source Protocol."""

from __future__ import annotations

from memhooks.core import jobs, prompts
from memhooks.core.locks import Lock
from memhooks.core.questions import Candidate
from memhooks.local import database
from memhooks.local.commits.history import BOT, TELLING, evidence_of, index_path, open_history
from memhooks.local.commits.last_task import LastTask
from memhooks.local.matching import WordIndex
from memhooks.local.source import HOOK_ROWS_PER_TERM, HOOK_WAIT_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from memhooks.local.commits.history import History
    from memhooks.local.source import Progress, Sources
    from memhooks_adapters.base import Memory, Request

_HOOK_COMMITS_SEARCHED = 40_000
_HOOK_COMMITS_READ = 100
_RECENT_CONSIDERED = 300
_SHORTEST_HASH = 4
_BLAMING = "blame is still running"


class CommitSource:
    owner = ""  # all work trees share the vectors of commits
    is_stale = False

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.head = sources.repo.head() or ""
        self.delay, self.is_indexing = "", False
        self.history: History | None = None
        self.words: WordIndex | None = None
        self._task: LastTask | None = None

    def refresh(self, progress: Progress | None, wait: float) -> str:
        from memhooks.local.commits import graph, indexer

        repo, total, new = self.sources.repo, 0, 0
        with Lock(jobs.lock_path(repo, "index"), wait):
            if self.head:
                total, new = indexer.update(repo, self.head, progress)
        if graph.is_due(repo, total):
            jobs.start(repo, "graph", str(total))
        return f"{total:,} commit{'s' * (total != 1)} ({new:,} new)"

    def open(self) -> None:
        history = self.history = self._caught_up() if self.head else None
        if history and self.sources.unasked:
            database.read_briefly(history.db)
            oldest, size = max(history.newest_id - _HOOK_COMMITS_SEARCHED, 0), min(history.size, _HOOK_COMMITS_SEARCHED)
            self.words = WordIndex(history.db, size, history.newest_id, oldest=oldest, most=HOOK_ROWS_PER_TERM)
        elif history:
            self.words = WordIndex(history.db, history.size, history.newest_id)

    def take_up(self, request: Request) -> None:
        """Before any source is asked about a hook's task, since all weigh its words by this index too."""
        self._task = None
        if self.history and self.words and request.kind == "task" and self.sources.unasked and request.query:
            self._task = LastTask(self.sources.repo, self.history, self.words, request)

    def offer(self, request: Request) -> Iterable[Candidate]:
        history, words = self.history, self.words
        self.delay = "" if self.delay == _BLAMING else self.delay  # that held for the last request alone
        if not (history and words) or request.kind == "page":
            return ()
        if request.kind == "recent":
            return _recent(history, request)
        if request.kind == "task":
            from memhooks.local.commits.task_search import TaskSearch

            search = TaskSearch(self.sources, self.head, history, words, request)
            if self._task:
                self._task.keep()
            self.delay = self.delay or ("" if search.is_complete else _BLAMING)
            return search.candidates()
        from memhooks.local.commits import word_search

        def matches() -> list[word_search.Match]:
            query = self.sources.query(prompts.subject_terms(request.query))
            return word_search.matches(history, words, query, request)

        if request.kind == "search":
            return (Candidate(history.memory(commit, score)) for commit, _, score, _ in matches())
        return word_search.cached_candidates(self.sources, self.head, history, request, matches)

    def get(self, id: str) -> Memory | None:
        """By the start of its hash."""
        commit = self.history and len(id) >= _SHORTEST_HASH and self.history.find(id)
        return self.history.memory(commit) if self.history and commit else None

    def between(self, request: Request, *, oldest_first: bool = False) -> list[tuple[float, Memory]]:
        if not (history := self.history):
            return []
        found = history.between(request, database.ALL if request.paths else request.limit, oldest_first=oldest_first)
        placed = history.touching_any(request.paths)
        kept = [(commit, seconds) for commit, seconds, _ in found if not request.paths or commit in placed]
        return [(seconds, history.memory(commit)) for commit, seconds in kept[: request.limit]]

    def discard(self) -> None:
        with Lock(jobs.lock_path(self.sources.repo, "index"), HOOK_WAIT_SECONDS):
            database.discard(index_path(self.sources.repo))

    def close(self) -> None:
        if self.history:
            self.history.db.close()
        self.history = self.words = None

    def version(self) -> str:
        return f"{self.head} {self.history and self.history.size}"

    def names(self, most: int) -> dict[str, int]:
        return self.history.newest_with(TELLING | BOT, TELLING, most) if self.history else {}

    def rows_of(self, names: list[str]) -> dict[str, int]:
        history = self.history
        return {sha: row for sha, row in history.ids_of(names).items() if history.reaches(row)} if history else {}

    def passages(self, row: int, length: int) -> list[str]:
        from memhooks.local.commits.messages import prose_of

        assert self.history
        text = self.history.memory(row).text
        return [" ".join((prose_of(text) or text).split())[:length]]

    def candidates_at(self, rows: Iterable[int], request: Request) -> dict[int, Candidate]:
        if not (history := self.history):
            return {}
        if request.kind == "search":
            placed, (since, until) = history.touching_any(request.paths), database.time_span(request)
            rows = [row for row in rows if (row in placed or not request.paths)]
            rows = [row for row in rows if since <= history.time_of(row) <= until]
        return {row: history.candidate(row) for row in rows}

    def _caught_up(self) -> History | None:
        repo = self.sources.repo
        history = open_history(repo, self.head, HOOK_WAIT_SECONDS)
        if history and history.is_current:
            return history
        from memhooks.local.commits import indexer

        if indexer.catch_up(repo, self.head, history, _HOOK_COMMITS_READ, HOOK_WAIT_SECONDS):
            history = open_history(repo, self.head, HOOK_WAIT_SECONDS)
        else:
            self.delay, self.is_indexing = "the local index is still being built", True
        jobs.start(repo, "index")  # even so, since new commits may bring new record folders
        return history


def _recent(history: History, request: Request) -> Iterator[Candidate]:
    """Newest first, but those that say something before those that do not."""
    found = [(commit, evidence_of(traits)) for commit, _, traits in history.between(request, _RECENT_CONSIDERED)]
    for commit, evidence in sorted(found, key=lambda pair: pair[1]["says nothing"] or pair[1]["routine"]):
        yield Candidate(history.memory(commit), evidence)
