"""What a hook adds to the record behind `stats`: its own cost, and the signs that a memory was used."""

from __future__ import annotations

import time

from memhooks.core import state
from memhooks.core.config import LOCAL
from memhooks.core.repo import find_repo
from memhooks.runtimes.payload import cwd_of, object_at, text_at
from memhooks.store import usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Event
    from memhooks.core.repo import Repo
    from memhooks.runtimes.payload import Payload


def note_event(event: Event, started: float, text: str) -> None:
    """`started` is on the monotonic clock, and `text` is all that was injected."""
    if not usage.is_kept(repo := find_repo(event.cwd)):
        return
    if event.closing_message:
        usage.note_use(repo, usage.CITED, lambda entry: entry.is_named_in(event.closing_message))
    pages = [one.path for one in event.targets if one.action == "read" and one.path.lower().endswith(".md")]
    if pages and not event.failed:
        from memhooks.local.records.folders import source_of

        # What this very reply brought was not the reason for the read.
        files = {state.digest(source) for page in pages if (source := source_of(repo, page)) not in text}
        usage.note_use(repo, usage.OPENED, lambda entry: entry.file in files)
    usage.note_cost(repo, time.monotonic() - started, len(text.encode()))


def note_warnings(repo: Repo, event: Event, ids: list[str]) -> None:
    """Each rests on an excerpt or a commit."""
    conversation = state.digest(event.conversation)
    usage.note(repo, [usage.Entry(usage.BINDS, conversation, LOCAL, id, id if "#" in id else id[:8]) for id in ids])


def note_git_show(payload: Payload) -> None:
    """It is read from the payload, since a command that names no file makes no event."""
    command = text_at(object_at(payload, "tool_input"), "command")
    if shown := command.partition("git ")[2].partition("show ")[2]:
        usage.note_use(find_repo(cwd_of(payload)), usage.OPENED, lambda entry: entry.is_named_in(shown))
