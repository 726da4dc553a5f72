"""What a hook says in place of recall while the user's config cannot tell us where we are wanted."""

from __future__ import annotations

from memhooks.core import state
from memhooks.core.quoting import inline
from memhooks.recall.render import HEADER
from memhooks.runtimes import memos

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memhooks.core.config import Settings
    from memhooks.core.event import Event


def tell_once(event: Event, settings: Settings, deliver: Callable[[str], None]) -> None:
    """Noted in the user's cache, since a ledger would opt the repository in."""
    cause = inline("; ".join(settings.warnings), 600)
    key, seen = f"paused {event.runtime} {event.conversation}", state.digest(cause)
    if event.can_inject and not event.agent and memos.get(key) != seen and memos.update(key, lambda _: seen) != seen:
        deliver(f"{HEADER}\nNote: nothing is recalled until the user mends their MemHooks config. {cause}")
