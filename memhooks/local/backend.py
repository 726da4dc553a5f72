"""The `local` backend: the repository's own commits and Markdown records."""

from __future__ import annotations

from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.local import database
from memhooks.local.sources import Sources, discard_indexes
from memhooks_adapters.base import BackendError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from memhooks.core.config import Settings
    from memhooks.core.repo import Repo
    from memhooks.local.embeddings.search import Meaning
    from memhooks_adapters.base import Memory, Request

    T = TypeVar("T")

_REVERTS_SHOWN_FOR_FIRST = 3


class LocalBackend:
    """One view of the indexes, for one thread. A patient one waits for indexing and blame; a hook's does not."""

    def __init__(self, repo: Repo, settings: Settings, *, patient: bool = True) -> None:
        self._repo = repo
        self._settings = settings
        self._patient = patient
        self._sources: Sources | None = None
        self._meaning: Meaning | None = None

    def search(self, request: Request) -> list[Memory]:
        return self.answer(request)[0]

    def answer(self, request: Request) -> tuple[list[Memory], str]:
        """The memories, and what could not be consulted yet, if anything."""
        memories, delay = self._healing(lambda sources: _answer(sources, request, self._meaning_in(sources)))
        return _ours(memories[: request.limit]), delay

    def get(self, id: str, request: Request) -> Memory | None:
        from memhooks.local import browse

        memory = self._healing(lambda sources: browse.by_id(sources, id))
        return memory and _ours([memory])[0]

    def around(self, id: str, request: Request) -> list[Memory]:
        from memhooks.local import browse

        centre = self.get(id, request)
        return _ours(self._healing(lambda sources: browse.around(sources, centre, request.limit))) if centre else []

    def close(self) -> None:
        for held in (self._meaning, self._sources):
            if held:
                held.close()
        self._meaning = self._sources = None

    def _meaning_in(self, sources: Sources) -> Meaning | None:
        if not self._meaning and self._settings.values.get("embeddings"):
            from memhooks.local.embeddings.search import Meaning

            self._meaning = Meaning(sources, self._settings)
        return self._meaning

    def _healing(self, read: Callable[[Sources], T], *, may_retry: bool = True) -> T:
        """Read; if an index turns out to be damaged or stale, mend it and read once more."""
        try:
            sources = self._sources = self._sources or Sources(self._repo, patient=self._patient)
            result = read(sources)
            if sources.records and sources.records.is_stale:
                sources.open_records()
                return read(sources)
        except database.Error as error:
            self.close()
            if not (may_retry and database.is_damage(error)):
                raise BackendError(f"the local index is unusable: {error}") from None
            discard_indexes(self._repo)
            return self._healing(read, may_retry=False)
        except (MemHooksError, OSError) as error:
            raise BackendError(str(error)) from None
        return result


def _answer(sources: Sources, request: Request, meaning: Meaning | None) -> tuple[list[Memory], str]:
    if request.kind in ("page", "recent"):
        from memhooks.local import browse

        if request.kind == "recent":
            return browse.recent(sources, request), sources.delay
        from memhooks.local.pages import page_named

        return page_named(sources, request.query), sources.delay
    history, index, delay = sources.history, sources.commit_words, sources.delay
    memories = []
    if history and index and request.kind == "task":
        from memhooks.local.commits.task_search import TaskSearch

        search = TaskSearch(sources, history, index, request)
        memories = search.memories()
        delay = delay or ("" if search.is_complete else "blame is still running")
    elif history and index and request.kind == "cue":
        from memhooks.local.cue_cache import commits_for_cue

        memories = commits_for_cue(sources, history, index, request)
    elif history and index:
        from memhooks.local.commits.word_search import commits_answering

        memories = commits_answering(history, index, sources.subject_of(request), request)
    if sources.records and sources.record_words:
        from memhooks.local.records.search import records_for

        memories += records_for(sources.records, sources.record_words, sources.subject_of(request), request)
    memories.sort(key=lambda memory: -(memory.score or 0))
    memories = meaning.fused(memories, request) if meaning else memories
    return memories if request.kind == "search" else _with_reverts(sources, memories), delay


def _with_reverts(sources: Sources, memories: list[Memory]) -> list[Memory]:
    """A reverted commit near the top is followed by its revert, which says what went wrong."""
    ordered: dict[str, Memory] = {}
    for position, memory in enumerate(memories):
        ordered.setdefault(memory.id, memory)
        history = sources.history
        if history and memory.type == "commit" and memory.status and position < _REVERTS_SHOWN_FOR_FIRST:
            revert = history.reverted_by(history.find(memory.id) or 0)
            if revert:
                later = history.memory(revert, memory.score, f"reverts {memory.id[:8]}")
                ordered.setdefault(later.id, next((known for known in memories if known.id == later.id), later))
    return [*ordered.values()]


def _ours(memories: list[Memory]) -> list[Memory]:
    for memory in memories:
        memory.backend = LOCAL
    return memories
