"""Kept conversations behind the Source Protocol. Where there are none, this costs two looks at the disk."""

from __future__ import annotations

import os

from memhooks.core import jobs, state
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.core.questions import Candidate
from memhooks.local import database
from memhooks.local.conversations import index
from memhooks.local.matching import WordIndex
from memhooks.local.source import HOOK_ROWS_PER_TERM, HOOK_WAIT_SECONDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from memhooks.local.conversations.shelf import Shelf
    from memhooks.local.source import Progress, Sources
    from memhooks_adapters.base import Memory, Request

LIST_ID = "recent#list"
_HOOK_BYTES_READ = 200_000


class ConversationSource:
    is_stale = False
    words = None  # talk is no guide to how rare a word is among commits and records

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.delay, self.is_indexing = "", False
        self.is_excluded: Callable[[Memory], bool] = lambda memory: False
        self.shelf: Shelf | None = None
        self._indexes: dict[str, WordIndex] = {}

    def refresh(self, progress: Progress | None, wait: float) -> str:
        place = index.Place(self.sources.repo)
        if (count := self._current_count(place)) is None:
            from memhooks.local.conversations import indexer

            count = indexer.update(self.sources.repo, wait=wait)
        return f"{count:,} conversation{'s' * (count != 1)}" if count else ""

    def open(self) -> None:
        self.close()
        place = index.Place(self.sources.repo)
        count = self._current_count(place)
        db = database.open_existing(place.database, index.VERSION) if count else None
        if count is None or (count and not db):
            self._catch_up()
            db = database.open_existing(place.database, index.VERSION)
        if db:
            from memhooks.local.conversations.shelf import Shelf

            if self.sources.unasked:
                database.read_briefly(db)
            view = self.sources
            self.shelf = Shelf(view.repo, db, place.folders[0], unasked=view.unasked, by_meaning=view.by_meaning)

    def offer(self, request: Request) -> Iterable[Candidate]:
        if not self.shelf or request.kind == "page":
            return ()
        if request.kind == "recent":
            from memhooks.local.conversations import recent

            return recent.candidates(self.shelf, request, self.is_excluded)
        if request.kind == "failure":
            return _fixes(self.shelf, request)
        from memhooks.local.conversations.search import Search

        others = [source.words for source in self.sources.all if source.words]
        words = self._words(self.shelf, "talk" if request.kind == "search" else "words")
        excerpts = Search(self.shelf, words, others, request, self.sources.earlier_paths).candidates(self.is_excluded)
        if not (request.query and self.shelf.has_summaries()):
            return excerpts
        from memhooks.local.conversations.summaries import search

        return search.beside(excerpts, self.shelf, [words, *others], request, self.is_excluded)

    def get(self, id: str) -> Memory | None:
        if self.shelf and id == LIST_ID:
            from memhooks.local.conversations import recent

            return recent.last_ten(self.shelf, "", self.is_excluded)
        return self.shelf.named(id) if self.shelf else None

    def summaries(self, request: Request) -> list[tuple[float, Memory]]:
        """As `between`, from which they are kept: a timeline and the graph are of what was said and done."""
        from memhooks.local.conversations.summaries import search

        return search.between(self.shelf, request) if self.shelf else []

    def between(self, request: Request, *, oldest_first: bool = False) -> list[tuple[float, Memory]]:
        if not (shelf := self.shelf):
            return []
        placed = shelf.within(request.paths)
        found = shelf.between(*database.time_span(request), oldest_first=oldest_first)
        listed = [(time, row) for row, time, _ in found if not request.paths or row in placed]
        return [(time, shelf.memory(row)) for time, row in listed[: request.limit]]

    def discard(self) -> None:
        from memhooks.local.conversations import indexer

        place = index.Place(self.sources.repo)
        with Lock(place.lock, HOOK_WAIT_SECONDS):
            indexer.wipe(place)

    def close(self) -> None:
        if self.shelf:
            self.shelf.db.close()
        self.shelf, self._indexes = None, {}

    def _current_count(self, place: index.Place) -> int | None:
        """How many conversations the index has; None if those that are kept have changed since."""
        if not (stamps := place.stamps()):
            return None if os.path.isdir(place.folders[0]) else 0
        watch = state.load(place.watch)
        return watch[2] if watch and watch[:2] == (index.VERSION, stamps) else None

    def _catch_up(self) -> None:
        from memhooks.local.conversations import indexer

        if not self.sources.unasked:
            indexer.update(self.sources.repo)
            return
        try:
            indexer.update(self.sources.repo, most_bytes=_HOOK_BYTES_READ, wait=HOOK_WAIT_SECONDS)
        except MemHooksError:
            self.delay, self.is_indexing = "conversations are still being indexed", True
            jobs.start(self.sources.repo, "index")

    def _words(self, shelf: Shelf, table: str) -> WordIndex:
        if table not in self._indexes:
            size, newest = shelf.db.execute("SELECT sum(passages), max(id) FROM excerpts").fetchone()
            size, newest = size or 0, ((newest or 0) + 1) * index.PASSAGES
            most = HOOK_ROWS_PER_TERM if self.sources.unasked else -1
            self._indexes[table] = WordIndex(shelf.db, size, newest, most=most, table=table)
        return self._indexes[table]


def _fixes(shelf: Shelf, request: Request) -> Iterator[Candidate]:
    """What followed the failures whose output this one's holds too."""
    from memhooks.local.conversations import marks
    from memhooks.local.conversations.shelf import is_news

    query = f"""SELECT excerpt, sum(share), passed FROM failures JOIN excerpts ON id = excerpt
        WHERE mark IN {database.id_list(marks.of_output(request.query))}
        GROUP BY excerpt ORDER BY round(sum(share), 1) DESC, passed DESC, time DESC LIMIT 20"""
    found = shelf.db.execute(query).fetchall()
    facts = shelf.facts(row for row, _, _ in found)
    for row, share, passed in found:
        if is_news(facts[row], request):
            why = "failed the same way, " + ("and then passed" if passed else "and this followed")
            evidence = {"conversation": 1, "same failure": share, "passed": passed}
            yield Candidate(shelf.memory(row, round(share, 3), why), evidence)
