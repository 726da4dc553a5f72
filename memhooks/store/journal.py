"""Capture, as far as a hook does it: note the event, and leave the transcript to the `capture` job.

The notes are lines of a kept conversation. They become one where no transcript has been read, and are dropped where
one has.
"""

from __future__ import annotations

import os
import time

from memhooks.core import jobs, prompts
from memhooks.core.errors import MemHooksError
from memhooks.core.fastjson import dumps
from memhooks.core.files import write_atomic
from memhooks.core.quoting import CUT
from memhooks.core.redact import scrub
from memhooks.local.conversations import kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Event
    from memhooks.core.repo import Repo

_PAUSES = ("stop", "before_compaction", "after_compaction")
_LONGEST_REPLY = 8000
_LOCK_SECONDS = 1


def record(repo: Repo, event: Event) -> None:
    """Note the user's prompt, the event's edits and the closing message. At a pause, have them kept."""
    if event.moment == "start":
        _catch_up(repo)
        return
    if not event.conversation or kept.is_forgotten(repo, event.runtime, event.conversation):
        return
    name = kept.file_name(event.runtime, event.conversation)
    paths = [os.path.join(folder, kept.NOTED, name) for folder in kept.folders(repo)]
    path = next(filter(os.path.exists, paths), paths[0])  # the project's name may change in mid-conversation
    with kept.lock(repo, _LOCK_SECONDS):
        notes = _content(path) or _head(event)
        for turn in _turns(repo, event):
            # A file is listed once after each prompt, and some runtimes send an event twice.
            if turn not in notes[max(notes.rfind(_opening(kept.USER)), 0) :]:
                notes += f'{turn},"time":{int(time.time())}}}\n'
        write_atomic(path, notes.encode(), durable=False, mode=0o600)
        if event.moment in _PAUSES:
            move_notes(repo, path)
    if event.moment in _PAUSES:
        jobs.launch(repo, "capture")


def _catch_up(repo: Repo) -> None:
    """Keep what is noted of conversations that ended in mid-turn."""
    if noted(repo):
        with kept.lock(repo, _LOCK_SECONDS):
            for path in noted(repo):
                move_notes(repo, path)
        jobs.launch(repo, "capture")


def noted(repo: Repo) -> list[str]:
    folders = filter(os.path.isdir, (os.path.join(folder, kept.NOTED) for folder in kept.folders(repo)))
    return [os.path.join(folder, name) for folder in folders for name in os.listdir(folder) if name[0] != "."]


def move_notes(repo: Repo, path: str, *, after_transcript: bool = False) -> None:
    """Add notes to their conversation, unless a transcript gave it. Their first line stays. Hold the lock."""
    head, _, turns = _content(path).partition("\n")
    try:
        conversation = kept.load(path, with_turns=False)
        target = kept.path_of(repo, conversation.runtime, conversation.id)
        if os.path.exists(target):
            is_wanted = after_transcript or kept.load(target, with_turns=False).from_hooks
        else:
            is_wanted = _opening(kept.USER) in turns or '"edits":' in turns
    except (OSError, MemHooksError):
        return
    if turns and is_wanted:
        write_atomic(target, ((_content(target) or f"{head}\n") + turns).encode(), mode=0o600)
        write_atomic(path, f"{head}\n".encode(), durable=False, mode=0o600)


def _head(event: Event) -> str:
    names = {"runtime": event.runtime, "id": event.conversation}
    facts = {"started": int(time.time()), "alias": kept.alias_of(**names), "from_hooks": 1}
    return dumps({"version": kept.VERSION, **names, **facts}) + "\n"


def _turns(repo: Repo, event: Event) -> list[str]:
    """Each still lacks its time and its closing brace."""
    prompt = "" if event.agent else prompts.cleaned(event.prompt)
    turns = [] if prompts.is_small_talk(prompt) else [f'{_opening(kept.USER)},"text":{dumps(prompt)}']
    for target in event.targets:
        if target.action in ("edit", "delete") and not event.failed and (name := repo.relative(target.path)):
            turns.append(f'{_opening(kept.AGENT)},"edits":[{dumps({"path": name})}]')
    if not event.agent and (reply := scrub(event.closing_message[: 8 * _LONGEST_REPLY]).strip()):
        reply = reply if len(reply) <= _LONGEST_REPLY else reply[:_LONGEST_REPLY] + CUT
        turns.append(f'{_opening(kept.AGENT)},"text":{dumps(reply)}')
    return turns


def _opening(speaker: str) -> str:
    return f'{{"speaker":"{speaker}"'


def _content(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace", newline="\n") as file:
            return file.read()
    except FileNotFoundError:
        return ""
