"""A subagent's task, carried from the tool call that starts it to its start event, which lacks the text.

Nothing links the two but their order and the subagent's type. When several of one type start together, none is
given a task, since the wrong one would bring it another's memories.
"""

from __future__ import annotations

import time

from memhooks.core.redact import scrub
from memhooks.runtimes import memos
from memhooks.runtimes.payload import text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeAlias

    from memhooks.runtimes.payload import Payload

    Tasks: TypeAlias = dict[str, tuple[float, str]]  # by tool call: when it was made, and its text

_MAX_TASK_CHARACTERS = 8000
_SECONDS_TO_START = 120  # a call that was refused never starts


def announce(payload: Payload, role: str, task: str) -> None:
    entry = {text_at(payload, "tool_use_id"): (time.time(), scrub(task[:_MAX_TASK_CHARACTERS]))}
    memos.update(_tasks_key(payload, role), lambda tasks: _waiting(tasks) | entry)


def claim(payload: Payload) -> str:
    """The task of the subagent that is starting; if that is in doubt, it is owed from now on."""
    waiting = _waiting(memos.update(_tasks_key(payload, text_at(payload, "agent_type")), _after_a_start))
    task = next(iter(waiting.values()))[1] if len(waiting) == 1 else ""
    if not task:
        memos.put(_owed_key(payload), True)
    return task


def owed_task(payload: Payload, look_up: Callable[[Payload], str]) -> str:
    """The task of a subagent that started without it, once. It stays owed until `look_up` finds it."""
    task = look_up(payload) if memos.get(_owed_key(payload)) else ""
    if task:
        memos.drop(_owed_key(payload))
    return task


def _waiting(tasks: Tasks | None) -> Tasks:
    return {call: task for call, task in (tasks or {}).items() if time.time() - task[0] < _SECONDS_TO_START}


def _after_a_start(tasks: Tasks | None) -> Tasks:
    """One task fewer. Which one has started is not known, so the rest lose their text."""
    return {call: (since, "") for call, (since, _) in list(_waiting(tasks).items())[1:]}


def _tasks_key(payload: Payload, role: str) -> str:
    return f"tasks {text_at(payload, 'session_id')} {role}"


def _owed_key(payload: Payload) -> str:
    return f"owed {text_at(payload, 'session_id')} {text_at(payload, 'agent_id')}"
