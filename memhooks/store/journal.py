"""Capture: one personal memory per conversation, kept current from hooks. It imports no library and calls no model.

The file is the only state. Its list of entries is read back and added to; the summary above it is written anew.
"""

from __future__ import annotations

import os
import time

from memhooks.core.files import read_utf8, remove, write_atomic
from memhooks.core.locks import Lock
from memhooks.core.redact import scrub
from memhooks.core.words import unique
from memhooks.local.records.folders import JOURNAL, journal_folders, journal_id, walk
from memhooks.store.document import render

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Event
    from memhooks.core.repo import Repo

MAX_JOURNALS = 200
_MAX_BYTES = 8000
_MAX_FILE_BYTES = 256 * 1024
_MAX_PATHS = 40
_ASKED, _EDITED, _REPLIED = "- Asked: ", "- Edited: ", "- Replied: "
_ENTRY_BYTES = {_ASKED: 600, _EDITED: 300, _REPLIED: 1000}
# Together with their labels these fit the 280 bytes of a memory that a conversation's start shows.
_SUMMARY_TASK, _SUMMARY_FILES, _SUMMARY_OUTCOME = 80, 50, 110
_TELLING_PROMPT = 20
_LOCK_SECONDS = 1


def record(repo: Repo, event: Event, prompt: str) -> None:
    """Add the user's `prompt`, the event's edits and the closing message to the conversation's journal."""
    edits = [] if event.failed else [t.path for t in event.targets if t.action in ("edit", "delete")]
    news = [(_ASKED, prompt), *((_EDITED, repo.relative(path) or "") for path in edits)]
    news.append((_REPLIED, "" if event.agent else event.closing_message))
    added = [label + _shortened(line, _ENTRY_BYTES[label]) for label, text in news if (line := _one_line(text))]
    if not (added and event.conversation):
        return
    name, folders = journal_id(event), journal_folders(repo)
    paths = [os.path.join(folder, f"{name}.md") for folder in folders]
    path = next(filter(os.path.exists, paths), paths[0])  # the project's name may change in mid-conversation
    with Lock(repo.state("locks", "journal"), _LOCK_SECONDS):
        known = _entries(path)
        entries = [*known, *(line for line in unique(added) if _is_news(line, known))]
        if entries != known and not all(line.startswith(_REPLIED) for line in entries):
            write_atomic(path, _document(name, _within_limit(entries)).encode(), durable=False, mode=0o600)
            if not known:
                _drop_oldest(folders)


def _entries(path: str) -> list[str]:
    if not os.path.exists(path):
        return []
    lines = read_utf8(path, _MAX_FILE_BYTES).split("\n")
    return [line for line in lines if line.startswith(tuple(_ENTRY_BYTES))]


def _is_news(line: str, known: list[str]) -> bool:
    """A file is listed once, so that editing it again writes nothing. Some runtimes send an event twice."""
    return line not in (known if line.startswith(_EDITED) else known[-1:])


def _within_limit(entries: list[str]) -> list[str]:
    """The first entry, which says what the conversation was for, and as many of the last as fit."""
    first, *rest = entries
    while sum(len(line.encode()) + 1 for line in (first, *rest)) > _MAX_BYTES and rest:
        talk = [line for line in rest[:-2] if not line.startswith(_EDITED)]
        rest.remove((talk or rest)[0])
    return [first, *rest]


def _document(name: str, entries: list[str]) -> str:
    asked, edited, replied = (
        [line.removeprefix(label) for line in entries if line.startswith(label)] for label in _ENTRY_BYTES
    )
    task = next((prompt for prompt in asked if len(prompt) >= _TELLING_PROMPT), "".join(asked[:1]))
    summary = {
        "Task": _shortened(task, _SUMMARY_TASK),
        "Files": _shortened(", ".join(reversed(edited)), _SUMMARY_FILES),
        "Outcome": _shortened("".join(replied[-1:]), _SUMMARY_OUTCOME),
    }
    text = "\n".join([*(f"{label}: {value}" for label, value in summary.items() if value), "", *entries])
    today = time.strftime("%Y-%m-%d", time.gmtime())
    paths = [path for path in edited[-_MAX_PATHS:] if path]
    return render({"id": name, "type": JOURNAL, "importance": "low", "date": today, "paths": paths}, text)


def _drop_oldest(folders: list[str]) -> None:
    changed = {path: stamp[2] for path, stamp in walk(folders)[1].items() if stamp}
    for path in sorted(changed, key=changed.__getitem__)[:-MAX_JOURNALS]:
        remove(path)


def _one_line(text: str) -> str:
    return " ".join(scrub(text).split())


def _shortened(line: str, limit: int) -> str:
    data = line.encode()
    return line if len(data) <= limit else data[: limit - 3].decode(errors="ignore").rstrip() + "…"
