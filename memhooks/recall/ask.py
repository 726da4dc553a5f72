"""Asking all backends side by side, under one deadline."""

from __future__ import annotations

import time

from memhooks.core.config import LOCAL
from memhooks.local.backend import LocalBackend
from memhooks.recall.plan import Answer
from memhooks_adapters.base import BackendError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.config import Settings
    from memhooks.core.repo import Repo
    from memhooks.recall.plan import Question


def gather(
    repo: Repo, settings: Settings, calls: Sequence[tuple[str, Question]], deadline: float, *, unasked: bool
) -> list[Answer]:
    """One answer for each (backend name, question), in order. `deadline` is on the monotonic clock.

    `unasked` means that a hook is asking: it takes what is ready, where a command waits for the index.
    """
    local = LocalBackend(repo, settings, patient=not unasked)
    # A generator: the servers are started first, and `local` answers while they work.
    own = (_ask_local(local, question, deadline, unasked) for name, question in calls if name == LOCAL)
    if not (remote := [call for call in calls if call[0] != LOCAL]):
        return [*own]
    from memhooks.remote import FanOut

    with FanOut(repo, settings, remote, deadline, unasked=unasked) as servers:
        ours, theirs = iter([*own]), iter(servers.answers())
    return [next(ours if name == LOCAL else theirs) for name, _ in calls]


def _ask_local(local: LocalBackend, question: Question, deadline: float, unasked: bool) -> Answer:
    left = deadline - time.monotonic()
    if unasked and left <= 0:
        return Answer(LOCAL, question, delay="time ran out")
    try:
        memories, delay = local.answer(question.request.replace(unasked=unasked, timeout=left))
    except BackendError as error:
        return Answer(LOCAL, question, error=str(error))
    return Answer(LOCAL, question, memories, delay=delay)
