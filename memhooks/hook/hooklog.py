"""A short record of what recent hooks injected or failed at, for `doctor` and the viewer."""

from __future__ import annotations

import os
import time

from memhooks.core import fastjson
from memhooks.core.config import load_settings
from memhooks.core.quoting import inline, without_conversations
from memhooks.store import usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memhooks.core.event import Event
    from memhooks.core.repo import Repo

_ROTATE_AT_BYTES = 256 * 1024
_MOST_TARGETS = 5
_PROMPT_BYTES = 300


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
        "trigger": _trigger(repo, event),
        "prompt": _prompt(repo, event),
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


def paths(repo: Repo) -> tuple[str, str]:
    """The older file first."""
    return repo.state("hooks.log.old"), repo.state("hooks.log")


def recent(repo: Repo, count: int | None = None, *, with_prompts: bool = False) -> list[dict[str, Any]]:
    """The last entries, newest first, with the keys that `append` writes. An earlier release's have fewer."""
    entries = []
    for path in paths(repo):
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
                entries.append(entry if with_prompts else {key: entry[key] for key in entry if key != "prompt"})
    return entries[::-1][:count]


def _trigger(repo: Repo, event: Event) -> str:
    """What the agent did, such as `read a.py:1-9`. A path in a prompt is among the user's words, and is left out."""
    targets = () if event.prompt else event.targets
    deeds = [f"subagent {event.role}".rstrip()] * bool(event.agent or event.role)
    for target in targets[:_MOST_TARGETS]:
        path = repo.relative(target.path)
        lines = "".join(f":{start}" + f"-{end}" * (end > start) for start, end in target.spans[:1])
        deeds.append(f"{target.action} {'a file elsewhere' if path is None else (path or '.') + lines}")
    deeds += [f"{len(targets) - _MOST_TARGETS} more"] * (len(targets) > _MOST_TARGETS)
    return ", ".join(deeds + ["a command failed"] * bool(event.failure))


def _prompt(repo: Repo, event: Event) -> str:
    """Its start, and only where capture keeps it anyway."""
    if not event.prompt or event.agent or not load_settings(repo).capture:
        return ""
    from memhooks.core.prompts import cleaned
    from memhooks.local.conversations.kept import is_forgotten

    return "" if is_forgotten(repo, event.runtime, event.conversation) else inline(cleaned(event.prompt), _PROMPT_BYTES)
