"""How the local index is doing, for `doctor` and `status`. It only reads."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.commits import history
from memhooks.local.commits.history import TELLING
from memhooks.local.conversations import kept as conversations
from memhooks.local.records import index
from memhooks.local.reviews import kept as pull_requests
from memhooks.local.reviews.index import kept_folders

_WAIT_SECONDS = 10


@dataclass(frozen=True)
class IndexHealth:
    state: str  # "fresh", "behind", "missing", "damaged", or "no history" before the first commit and outside git
    commits: int = 0
    telling: int = 0  # commits whose message says enough for a hook to inject it
    records: int | None = None  # None if the Markdown records have changed since they were indexed


def index_health(repo: Repo) -> IndexHealth:
    count = index.current_count(repo)
    if not (head := repo.head()):
        return IndexHealth("no history", records=count)
    try:
        if not (indexed := history.open_history(repo, head, _WAIT_SECONDS)):
            return IndexHealth("missing", records=count)
        with closing(indexed.db):
            rows = indexed.db.execute("SELECT id FROM commits WHERE traits & ?", (TELLING,))
            telling = sum(indexed.reaches(commit) for (commit,) in rows)
    except database.Error:
        return IndexHealth("damaged", records=count)
    return IndexHealth("fresh" if indexed.is_current else "behind", indexed.size, telling, count)


def unreadable_files(repo: Repo) -> Iterator[str]:
    """What is wrong with each kept conversation and pull request that the indexes pass over, in whole or in part."""
    kinds: tuple[tuple[Callable[[str], object], Iterable[str]], ...] = (
        (lambda path: conversations.load(path, strict=True), conversations.stamps(repo)),
        (pull_requests.load, pull_requests.files_in(kept_folders(repo)).values()),
    )
    for load, paths in kinds:
        for path in paths:
            try:
                load(path)
            except MemHooksError as error:
                yield str(error)
            except OSError as error:
                yield f"{path}: {error.strerror}"
