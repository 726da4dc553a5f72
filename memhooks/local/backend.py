"""The `local` backend: every source, asked as one."""

from __future__ import annotations

from memhooks.core.errors import MemHooksError
from memhooks.core.questions import Candidate
from memhooks.local import database
from memhooks.local.source import Sources
from memhooks_adapters.base import BackendError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Sequence
    from typing import TypeVar

    from memhooks.core.config import Settings
    from memhooks.core.repo import Repo
    from memhooks.local.embeddings.search import Meaning
    from memhooks.local.source import Source
    from memhooks_adapters.base import Memory, Request

    T = TypeVar("T")

# The gate will drop many, so each source offers this many times the request's limit.
_SURPLUS = {"task": 3, "cue": 1.5}
# A hook takes two commits at most, and the gate seldom finds them below the first few. Each costs its message.
HOOK_COMMITS_OFFERED = 10
# The kinds of request that are for one source alone.
_SOURCE_OF = {"standing": "records", "failure": "conversations"}
_MOST_EXCLUDED = 1000
_MOST_AT_ONCE = 1000


class LocalBackend:
    """One view of the indexes, for one thread. A hook's (`unasked`) does not wait for indexing and blame."""

    def __init__(self, repo: Repo, settings: Settings, *, unasked: bool = False) -> None:
        self._sources = Sources(repo, unasked=unasked, by_meaning=bool(settings.values.get("embeddings")))
        self._settings = settings
        self._is_open = False
        self._meaning: Meaning | None = None

    def offer(
        self, request: Request, is_excluded: Callable[[Memory], bool], only: Sequence[str] = ()
    ) -> tuple[list[Candidate], str]:
        """The candidates, and what could not be consulted yet. Those that will be excluded take nobody's place.

        `only` names the sources to ask, if not all.
        """
        candidates = self._healing(lambda: self._with_reasons(self._offers(request, is_excluded, only)))
        return candidates, next((source.delay for source in reversed(self._sources.all) if source.delay), "")

    @property
    def is_indexing(self) -> bool:
        return any(source.is_indexing for source in self._sources.all)

    def get(self, id: str, request: Request) -> Memory | None:
        found = self._healing(lambda: next(filter(None, (source.get(id) for source in self._sources.each())), None))
        return found and self._healing(lambda: self._with_reasons([Candidate(found)]))[0].memory

    def around(self, id: str, request: Request) -> list[Memory]:
        """That memory with up to `request.limit` on each side, oldest first."""
        centre = self.get(id, request)
        return self._healing(lambda: self._around(centre, request)) if centre else []

    def read(self, reader: Callable[[Sources], T]) -> T:
        """For a query that needs the open sources themselves. It may be run twice."""
        return self._healing(lambda: reader(self._sources))

    def close(self) -> None:
        self._close_meaning()
        self._sources.close()
        self._is_open = False

    def _close_meaning(self) -> None:
        if self._meaning:
            self._meaning.close()
        self._meaning = None

    def _offers(self, request: Request, is_excluded: Callable[[Memory], bool], only: Sequence[str]) -> list[Candidate]:
        for talk in self._sources.named("conversations"):
            talk.is_excluded = is_excluded
        if name := _SOURCE_OF.get(request.kind):
            return [found for source in self._sources.named(name) for found in source.offer(request)]
        for commits in self._sources.named("commits"):
            commits.take_up(request)
        sources = self._sources.named(*only) if only else self._sources.each()
        if request.kind == "search" and not request.query:
            dated = [pair for source in sources for pair in source.between(request)]
            dated += [pair for talk in self._sources.named("conversations") for pair in talk.summaries(request)]
            return [Candidate(memory) for _, memory in sorted(dated, key=lambda pair: -pair[0])]
        # Commits go first, since their blame tells the others what a file was called before.
        offers = [
            _first(source.offer(request), self._enough(source, request), is_excluded)
            for source in self._sources.each(reversed([*sources]))
        ]
        candidates = [found for offer in reversed(offers) for found in offer]
        candidates.sort(key=lambda candidate: -(candidate.memory.score or 0))
        if only or request.kind in ("page", "recent") or not self._sources.by_meaning:
            return candidates
        from memhooks.local.embeddings.search import Meaning

        if not self._meaning:
            self._meaning = Meaning(self._sources, self._settings)
            self._meaning.keep_placing()
        return self._meaning.fused(candidates, request)

    def _enough(self, source: Source, request: Request) -> float:
        is_for_task = request.kind == "task" and request.unasked and (request.query or request.paths)
        if is_for_task and source is self._sources.by_name["commits"]:
            return HOOK_COMMITS_OFFERED
        return request.limit * _SURPLUS.get(request.kind, 1)

    def _with_reasons(self, candidates: list[Candidate]) -> list[Candidate]:
        for reviews in self._sources.named("reviews"):
            reviews.add_reasons(candidates)
        return candidates

    def _around(self, centre: Memory, request: Request) -> list[Memory]:
        start, end = database.day_span(centre.date)
        sides = (
            (request.replace(since=0, until=start - 1), False),
            (request.replace(since=start, until=end, limit=_MOST_AT_ONCE), False),
            (request.replace(since=end + 1), True),
        )
        timed = []
        for side, oldest_first in sides:
            for source in self._sources.each(reversed(self._sources.all)):
                timed += source.between(side, oldest_first=oldest_first)[:: 1 if oldest_first else -1]
        if not any(memory.id == centre.id for _, memory in timed):
            timed.append((end, centre))
        ordered = [memory for _, memory in sorted(timed, key=lambda pair: pair[0])]
        at = [memory.id for memory in ordered].index(centre.id)
        return ordered[max(at - request.limit, 0) : at + request.limit + 1]

    def _healing(self, read: Callable[[], T]) -> T:
        """Read. An index that turns out to be damaged is thrown away, once, and the read is made again."""
        discarded = []
        try:
            while True:
                try:
                    return self._current(read)
                except database.Error as error:
                    self.close()
                    if not database.is_damage(error) or self._sources.reading in discarded:
                        raise BackendError(f"the local index is unusable: {error}") from None
                    discarded.append(self._sources.reading)
                    self._sources.reading.discard()
        except (MemHooksError, OSError) as error:
            raise BackendError(str(error)) from None

    def _current(self, read: Callable[[], T]) -> T:
        self._is_open = self._is_open or bool(self._sources.open())
        result = read()
        if not (stale := [source for source in self._sources.all if source.is_stale]):
            return result
        self._close_meaning()
        for source in self._sources.each(stale):
            source.open()
        return read()


def _first(candidates: Iterable[Candidate], enough: float, is_excluded: Callable[[Memory], bool]) -> list[Candidate]:
    taken, excluded = [], 0
    for candidate in candidates:
        taken.append(candidate)
        excluded += is_excluded(candidate.memory)
        if len(taken) - excluded >= enough or excluded == _MOST_EXCLUDED:
            break
    return taken
