"""Bringing conversations' summaries up to date, for `summarise` and for the job that follows capture."""

import os
import time
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from memhooks.core import jobs, state
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import Lock
from memhooks.core.quoting import inline
from memhooks.core.repo import Repo
from memhooks.local.conversations import index, indexer, quotes
from memhooks.local.conversations import kept as conversations
from memhooks.local.conversations.kept import Conversation
from memhooks.local.conversations.summaries import kept
from memhooks.local.conversations.summaries.kept import Part
from memhooks.store.summaries.file_list import FileList
from memhooks.store.summaries.models import Model, models_of
from memhooks.store.summaries.reading import read

_QUIET_MINUTES = 10
_POLL_SECONDS = 20
_CATCH_UP_SECONDS = 2 * 86_400


@dataclass
class Work:
    """A conversation, with what a model has written of it that still stands."""

    path: str
    conversation: Conversation
    parts: list[Part]
    to_reach: int = 0  # for a fresh start, the last turn of the summary that stays until this one is as far

    @property
    def turns_left(self) -> int:
        return len(self.conversation.turns) - (self.parts[-1].last if self.parts else 0)

    @property
    def ended(self) -> int:
        return max(turn.time for turn in self.conversation.turns)


def work_on(path: str, *, again: bool = False) -> Work:
    """MemHooksError for a file of a later release, which must not be written over."""
    conversation, parts = conversations.load(path), []
    with suppress(conversations.DamagedError):
        parts = [part for part in kept.standing(kept.load(path), conversation) if part.model]
    return Work(path, conversation, [], parts[-1].last) if again and parts else Work(path, conversation, parts)


def open_work(paths: Iterable[str], *, again: bool = False) -> list[Work]:
    """Newest first. Subagents are left out, and so is what cannot be read, which `doctor` names."""
    found = []
    for path in paths:
        with suppress(OSError, MemHooksError):
            if (work := work_on(path, again=again)).turns_left and not work.conversation.parent:
                found.append(work)
    return sorted(found, key=lambda work: -work.ended)


def summarise(repo: Repo, models: Sequence[Model], works: Iterable[Work]) -> Generator[Work, None, None]:
    """Each as it is done. Every part is saved when it comes, so a run that is cut short loses nothing."""
    try:
        files = FileList(repo)
        for work in works:
            if _extend(repo, models, work, files):
                yield work
    finally:
        indexer.update(repo)
        if os.path.isdir(os.path.dirname(trouble_path(repo))):
            state.save(trouble_path(repo), [model.fault for model in models if model.fault])


def lock_path(repo: Repo) -> str:
    """Held by whoever calls a model, so that no turn is paid for twice. All clones share it."""
    return f"{index.Place(repo).folders[0]}.summaries.lock"


def trouble_path(repo: Repo) -> str:
    """The last run's faults. A server's words may repeat a turn, so they lie where `forget` wipes them."""
    return os.path.join(index.Place(repo).folders[0], "trouble")


def summarise_job(repo: Repo) -> None:
    """No runtime says when a conversation is over. So this waits for each to go quiet, and ends after the last."""
    with Lock(jobs.lock_path(repo, "summarise"), wait=1):
        seen: dict[str, object] = {}
        while os.path.isdir(repo.root) and (settings := load_settings(repo)).values.get("summarise"):
            stamps, now = conversations.stamps(repo), time.time()
            ages = {path: now - stamp[2] / 1e9 for path, stamp in stamps.items() if stamp and stamp != seen.get(path)}
            if not (ages := {path: age for path, age in ages.items() if 0 <= age + 1 < _CATCH_UP_SECONDS}):
                return
            quiet = 60 * settings.values.get("quiet_minutes", _QUIET_MINUTES)
            if not (due := [path for path, age in ages.items() if age >= quiet]):
                time.sleep(min(quiet - max(ages.values()), _POLL_SECONDS))
                continue
            with Lock(lock_path(repo), wait=3600):
                # The imported past is for `summarise`, where the user sees what it costs.
                works = [work for work in open_work(due) if now - work.ended < _CATCH_UP_SECONDS]
                if works:
                    [*summarise(repo, models_of(settings), works)]
            seen |= {path: stamps[path] for path in due}


def _extend(repo: Repo, models: Sequence[Model], work: Work, files: FileList) -> bool:
    """False if the conversation was forgotten meanwhile."""

    def next_part(model: Model) -> Part:
        return read(model, work.conversation, work.parts[-1] if work.parts else None, files)

    while work.turns_left and os.path.exists(work.path):
        if not (part := next(filter(None, (model.attempt(next_part) for model in models)), None)):
            break
        work.parts.append(part)
        if part.last >= work.to_reach:
            _save(repo, work.path, work.parts)
    if not (work.parts or work.to_reach):
        _save(repo, work.path, [_by_rule(work.conversation)])
    return os.path.exists(work.path)


def _by_rule(conversation: Conversation) -> Part:
    count = len(conversation.turns)
    recap = quotes.recap(conversation) or inline(next((turn.text for turn in conversation.turns if turn.text), ""))
    headline = recap.partition("\n")[0].removeprefix("Task: ")
    return Part(1, count, kept.digest_of(conversation, 1, count), "", headline, recap)


def _save(repo: Repo, path: str, parts: Sequence[Part]) -> None:
    with suppress(conversations.DamagedError):
        if kept.load(path) == parts:
            return
    with conversations.lock(repo):
        if os.path.exists(path):
            kept.save(path, parts)
