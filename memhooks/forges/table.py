"""What a forge's reader is, and the table of them. To add a forge, write one module that fits `Forge`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast

from memhooks.core.errors import MemHooksError

if TYPE_CHECKING:
    from memhooks.core.repo import Repo
    from memhooks.local.reviews.kept import PullRequest

FORGES = {"github": "memhooks.forges.github"}

Notify = Callable[[str], None]


class OutageError(MemHooksError):
    """The forge failed or could not be reached, which may be for one pull request alone."""


class Entry(NamedTuple):
    """A pull request as it is listed. `read` does the slow part."""

    address: str
    number: int
    updated: int
    revision: str
    read: Callable[[], PullRequest]


class Listing(Protocol):
    name: str  # tells what is read from anything else
    total: int  # about how many there are, once the first is listed

    def entries(self, since: int) -> Iterator[Entry]:
        """At least those that were updated at `since` or later. If it leaves any out, the newest comes first."""


class Forge(Protocol):
    def from_api(self, repo: Repo, name: str, notify: Notify) -> Listing:
        """`name` is the user's choice of project, or empty. `notify` is told of waits."""

    def from_backup(self, folder: str, notify: Notify) -> Listing:
        """`notify` is told of each file that cannot be read."""


def forge_named(name: str) -> Forge:
    return cast(Forge, import_module(FORGES[name]))
