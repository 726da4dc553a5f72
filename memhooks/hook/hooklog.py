"""A short record of what recent hooks injected or failed at, for `doctor` and the viewer."""

from __future__ import annotations

import os
import time

from memhooks.core import fastjson
from memhooks.core.quoting import without_conversations
from memhooks.store import usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memhooks.core.event import Event
    from memhooks.core.repo import Repo

_ROTATE_AT_BYTES = 256 * 1024


def append(
    repo: Repo, event: Event, started: float, text: str = "", memories: int = 0, error: str = "", delay: str = ""
) -> None:
    """Note one hook's outcome; `started` is on the monotonic clock. A log that cannot be written is no fault."""
    entry = {
        "time": int(time.time()),
        "runtime": event.runtime,
        "event": event.name,
        "moment": event.moment,
        "milliseconds": round((time.monotonic() - started) * 1000),
        "tokens": -(-len(text.encode()) // 4),
        "memories": memories,
        "text": without_conversations(text),
        "error": error,
        "delay": delay,  # what could not be consulted in time
    }
    path = repo.state("hooks.log")
    try:
        with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as log:
            log.write(fastjson.dumps(entry).encode() + b"\n")
            is_full = log.tell() > _ROTATE_AT_BYTES
        if is_full:
            os.replace(path, path + ".old")
        usage.begin(repo)
    except OSError:
        pass


def recent(repo: Repo, count: int) -> list[dict[str, Any]]:
    """The last entries, newest first, with the keys that `append` writes."""
    entries = []
    for path in (repo.state("hooks.log.old"), repo.state("hooks.log")):
        try:
            with open(path, encoding="ascii", errors="replace") as log:
                lines = log.readlines()
        except OSError:
            continue
        for line in lines:
            try:
                entry = fastjson.loads(line)
            except ValueError:  # cut short by a full disk
                continue
            if isinstance(entry, dict):
                entries.append(entry)
    return entries[::-1][:count]
