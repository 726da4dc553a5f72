"""A server's answers to cues, fetched ahead and kept for a few minutes in the user's own cache."""

from __future__ import annotations

import os
import time

from memhooks.core import state
from memhooks.core.files import remove
from memhooks.core.questions import Candidate
from memhooks_adapters.base import Memory
from memhooks_adapters.table import BY_WORDS_ALONE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.questions import Question
    from memhooks.remote.connection import Connection

LIFE_SECONDS = 300


def can_wait(connection: Connection, question: Question) -> bool:
    """Whether the answer will be the same whatever the prompt and the touched paths turn out to be."""
    template = str(connection.table)
    is_plain = connection.kind in BY_WORDS_ALONE and "{prompt}" not in template and "{paths}" not in template
    return is_plain and question.request.kind in ("cue", "page") and question.request.unasked


def load(connection: Connection, question: Question, bank: str | None) -> list[Candidate] | None:
    """None unless just this was asked lately. The caller has checked the bank, and `select` applies the excludes."""
    if not can_wait(connection, question):
        return None
    subject = _subject(connection, question, bank)
    entry = state.load(path := _path(subject))
    if not entry or entry[0] != subject:  # the name is only a checksum, which a hook file could match
        return None
    if not 0 <= time.time() - entry[1] < LIFE_SECONDS:
        remove(path)
        return None
    return [Candidate(Memory(**fields), evidence) for fields, evidence in entry[2]]


def save(connection: Connection, question: Question, bank: str | None, candidates: Sequence[Candidate]) -> None:
    subject = _subject(connection, question, bank)
    found = [(candidate.memory.fields(), candidate.evidence) for candidate in candidates]
    state.save(_path(subject), (subject, time.time(), found))


def sweep() -> None:
    """Delete what has expired."""
    for name in next(os.walk(folder := _folder()), ("", [], []))[2]:
        stamp = state.stamp(path := os.path.join(folder, name))
        if stamp and abs(time.time() - stamp[2] / 1e9) >= LIFE_SECONDS:
            remove(path)


def _subject(connection: Connection, question: Question, bank: str | None) -> str:
    """All that decides the answer, and the rules that it was scrubbed by."""
    request = question.request
    asked = (request.kind, request.query, request.entities, request.tags, request.exclude, [*question.withheld])
    return repr((connection.identity(), bank, asked, request.limit, connection.options_in(request), state.SCRUB_RULES))


def _path(subject: str) -> str:
    return os.path.join(_folder(), state.digest(subject))


def _folder() -> str:
    return os.path.join(state.user_dir("cache"), "prefetched")
