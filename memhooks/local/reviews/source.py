"""Kept pull requests behind the Source Protocol. Where there are none, this costs one look at the disk."""

from __future__ import annotations

from memhooks.core import jobs
from memhooks.core.locks import Lock
from memhooks.core.questions import is_commit
from memhooks.local import database
from memhooks.local.matching import WordIndex
from memhooks.local.reviews import index
from memhooks.local.source import HOOK_ROWS_PER_TERM, HOOK_WAIT_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from memhooks.core.event import Span
    from memhooks.core.questions import Candidate
    from memhooks.local.reviews.shelf import Shelf
    from memhooks.local.source import Progress, Sources
    from memhooks_adapters.base import Memory, Request

_TERSE_BODY = 80


class ReviewSource:
    is_stale = False
    words = None  # discussion is no guide to how rare a word is among commits and records

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.delay, self.is_indexing = "", False
        self.shelf: Shelf | None = None
        self._index: WordIndex | None = None

    def refresh(self, progress: Progress | None, wait: float) -> str:
        repo = self.sources.repo
        if not (stamps := index.kept_stamps(repo)):
            database.discard(index.index_path(repo))
            return ""
        facts, head = self._facts(), repo.head()
        if facts.get("stamps") != stamps or (head and head not in facts["heads"]):
            from memhooks.local.reviews import indexer

            indexer.update(repo, wait)
            facts = self._facts()
        return f"{facts['count']:,} pull request{'s' * (facts['count'] != 1)}" if facts["count"] else ""

    def open(self) -> None:
        self.close()
        repo = self.sources.repo
        if not (stamps := index.kept_stamps(repo)):
            return
        if db := database.open_existing(index.index_path(repo), index.VERSION):
            from memhooks.local.reviews.shelf import Shelf

            self.shelf = Shelf(repo, db, lambda: self.sources.by_name["commits"].history, unasked=self.sources.unasked)
        if not db or index.facts_of(db).get("stamps") != stamps:
            self.delay, self.is_indexing = "pull requests are still being indexed", True
            jobs.start(repo, "index")

    def offer(self, request: Request) -> Iterable[Candidate]:
        if not self.shelf or request.kind not in ("task", "cue", "search"):
            return ()
        from memhooks.local.reviews.search import Search

        if not self._index:
            size, newest = self.shelf.db.execute("SELECT count(*), coalesce(max(id), 0) FROM notes").fetchone()
            most = HOOK_ROWS_PER_TERM if self.sources.unasked else -1
            self._index = WordIndex(self.shelf.db, size, newest, most=most)
        others = [source.words for source in self.sources.all if source.words]
        return Search(self.shelf, self._index, others, request).candidates()

    def get(self, id: str) -> Memory | None:
        return self.shelf.named(id) if self.shelf else None

    def between(self, request: Request, *, oldest_first: bool = False) -> list[tuple[float, Memory]]:
        if not (shelf := self.shelf):
            return []
        order, placed = "ASC" if oldest_first else "DESC", shelf.within(request.paths)
        query = f"""SELECT id, time FROM notes WHERE time BETWEEN ? AND ? AND (worth OR kind = {index.DESCRIPTION})
            ORDER BY time {order}, id {order}"""
        found = [
            row for row in shelf.db.execute(query, database.time_span(request)) if row[0] in placed or not request.paths
        ]
        return [(time, shelf.candidate(note).memory) for note, time in found[: request.limit]]

    def discard(self) -> None:
        with Lock(index.lock_path(self.sources.repo), HOOK_WAIT_SECONDS):
            database.discard(index.index_path(self.sources.repo))

    def close(self) -> None:
        if self.shelf:
            self.shelf.db.close()
        self.shelf = self._index = None

    def threads_about(self, path: str, spans: Sequence[Span] = ()) -> list[Candidate]:
        """The threads whose code is now in these lines of the working file, or anywhere in it; oldest first."""
        if not (shelf := self.shelf):
            return []
        from memhooks.local.reviews.search import review_of
        from memhooks.local.reviews.threads import distance, places_in

        found = []
        for note, place in reversed(places_in(shelf, path, spans).items()):
            if not (spans and distance(place, spans)):
                found.append(shelf.candidate(note, why=review_of(path, place)))
                found[-1].evidence["stands"] = place.stands
        return found

    def pull_request_of(self, sha: str) -> Candidate | None:
        """The description of the pull request that a commit came from."""
        note = self.shelf and self.shelf.description_of(sha)
        return self.shelf.candidate(note) if self.shelf and note else None

    def add_reasons(self, candidates: Iterable[Candidate]) -> None:
        """Put its pull request's reason below each terse commit; where several share one, below the first."""
        if not (shelf := self.shelf):
            return
        from memhooks.core.quoting import without_sign_offs

        told = set()
        for candidate in candidates:
            memory = candidate.memory
            if is_commit(memory) and len((text := without_sign_offs(memory.text)).partition("\n")[2]) < _TERSE_BODY:
                note = shelf.description_of(memory.id)
                # What a pull request of many commits says is seldom about this one.
                is_spare = self.sources.unasked and not candidate.evidence.get("says nothing")
                if not note or note in told or (is_spare and shelf.commits_landed(note) > 1):
                    continue
                if reason := shelf.reason_in(note, text):
                    told.add(note)
                    memory.text = f"{text}\n\n{reason}"
                    candidate.evidence = {**candidate.evidence, "says nothing": 0}

    def _facts(self) -> dict[str, Any]:
        """Nothing if there is no sound index."""
        if not (db := database.open_existing(index.index_path(self.sources.repo), index.VERSION)):
            return {}
        try:
            return index.facts_of(db)
        except database.Error as error:
            if database.is_damage(error):
                return {}
            raise
        finally:
            db.close()
