"""What a source is, the table of sources, and one view of them all.

To add a source, give it a folder with a class that fits `Source`, and a row in `SOURCES`.
"""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.local import database
from memhooks.local.matching import Query
from memhooks.local.records.folders import has_conversations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any, Protocol, TypeAlias

    from memhooks.core.questions import Candidate
    from memhooks.core.repo import Repo
    from memhooks.local.matching import WordIndex
    from memhooks_adapters.base import Memory, Request

    Progress: TypeAlias = Callable[[int, int], None]
else:
    Protocol = object


def _keeps(kind: str, folder: str) -> bool:
    return os.path.isdir(os.path.join(state.user_dir(kind), folder))


# Each one's class, and whether it may hold anything: if not, a hook never loads its code.
# In the order of what their memories are worth, which settles ties and decides whose id a name is.
SOURCES: dict[str, tuple[str, Callable[[Repo], bool]]] = {
    "conversations": (
        "memhooks.local.conversations.source:ConversationSource",
        # An index that has outlived them must be opened, to be emptied.
        lambda repo: _keeps("cache", "conversations") or _keeps("data", "journals") or has_conversations(repo),
    ),
    "records": ("memhooks.local.records.source:RecordSource", lambda _: True),
    "reviews": ("memhooks.local.reviews.source:ReviewSource", lambda _: _keeps("data", "reviews")),
    "commits": ("memhooks.local.commits.source:CommitSource", lambda _: True),
}
# These bound a hook's work on any source, so that it takes as long in a huge project as in a large one.
HOOK_ROWS_PER_TERM = 600
HOOK_WAIT_SECONDS = 0.3


class Source(Protocol):
    """One kind of memory. It is built with the `Sources` that it belongs to, and opens nothing until told to."""

    delay: str = ""  # what the last offer could not consult yet
    is_indexing: bool = False  # whether that was because its index is not ready
    is_stale: bool = False  # set on meeting a memory that changed since it was indexed: open again, and ask again
    words: WordIndex | None = None  # counts towards how rare a word is

    def refresh(self, progress: Progress | None, wait: float) -> str:
        """Bring the index up to date, under its lock. Returns what it holds, such as "12 commits", if worth saying."""

    def open(self) -> None:
        """Take a view of the index. For a hook, read a few changes now and leave more to the `index` job."""

    def offer(self, request: Request) -> Iterable[Candidate]:
        """Candidates with their evidence, best first. Drop none for being weak: the caller stops when it has enough."""

    def get(self, id: str) -> Memory | None: ...

    def between(self, request: Request, *, oldest_first: bool = False) -> list[tuple[float, Memory]]:
        """Up to the request's limit of the memories in its dates and paths, newest first, each with its time."""

    def discard(self) -> None:
        """Delete a damaged index, under its lock."""

    def close(self) -> None: ...


class Embeddable(Protocol):
    """What a source adds so that its memories can be recalled by meaning. Names outlive a rebuilt index; rows don't."""

    owner: str  # under which the vectors are kept

    def version(self) -> str:
        """Changes when `names` would."""

    def names(self, most: int) -> dict[str, int]:
        """The newest memories that should have a vector, with their rows."""

    def rows_of(self, names: list[str]) -> dict[str, int]: ...

    def passages(self, row: int, length: int) -> list[str]:
        """The pieces to embed, of about `length` characters."""

    def candidates_at(self, rows: Iterable[int], request: Request) -> dict[int, Candidate]:
        """By row; for a search, only those in its paths and dates."""


class Sources:
    """Every source, for one recall in one thread. For a hook (`unasked`) none of them waits for its index."""

    def __init__(self, repo: Repo, *, unasked: bool = False, by_meaning: bool = False) -> None:
        self.repo = repo
        self.unasked = unasked
        self.by_meaning = by_meaning  # the user has turned embeddings on
        self.by_name: dict[str, Any] = {}  # for a source that needs another, as one that checks its memories in git
        self.earlier_paths: dict[str, list[str]] = {}  # what commits have shown a task's files to be renamed from
        for name, (reference, is_used) in SOURCES.items():
            if unasked and not is_used(repo):
                continue
            module, _, kind = reference.partition(":")
            self.by_name[name] = getattr(__import__(module, fromlist=[kind]), kind)(self)
        self.all: list[Source] = [*self.by_name.values()]
        self.reading = self.all[-1]

    def refresh(self, progress: Progress | None = None, wait: float = 3600) -> list[str]:
        """What each index now holds. If another indexer is at work, wait for it."""
        try:
            return [held for source in reversed(self.all) if (held := source.refresh(progress, wait))]
        except database.Error as error:
            raise MemHooksError(f"cannot write the index in {self.repo.state()}: {error}") from None

    def open(self) -> Sources:
        if not self.unasked:
            self.refresh()
        for source in self.each(reversed(self.all)):
            source.open()
        return self

    def each(self, sources: Iterable[Source] | None = None) -> Iterator[Source]:
        """The sources in turn. If one fails, `reading` is left naming it."""
        outer = self.reading
        for source in self.all if sources is None else sources:
            self.reading = source
            yield source
        self.reading = outer

    def named(self, *names: str) -> Iterator[Any]:
        """As `each`, for those of these that are in this view."""
        return self.each(self.by_name[name] for name in names if name in self.by_name)

    def query(self, terms: Iterable[str]) -> Query:
        return Query(terms, (source.words for source in self.each() if source.words))

    def close(self) -> None:
        for source in self.all:
            source.close()


def index_job(repo: Repo) -> None:
    Sources(repo).refresh(wait=1)
