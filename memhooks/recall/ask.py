"""Step two: all backends side by side, under one deadline."""

from __future__ import annotations

import time

from memhooks.core.config import LOCAL
from memhooks.core.questions import Answer, Candidate
from memhooks.core.words import unique
from memhooks.recall import reserve
from memhooks.recall.mutes import Mutes
from memhooks.routing.exclude import Excludes
from memhooks_adapters.base import BackendError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks.core.config import Settings
    from memhooks.core.questions import Question
    from memhooks.core.repo import Repo
    from memhooks.local.backend import LocalBackend
    from memhooks.remote.fanout import Read

_SECONDS_FOR_A_COMMAND = 10.0


def ask(
    repo: Repo,
    settings: Settings,
    calls: Sequence[tuple[str, Question]],
    deadline: float | None = None,
    read: Read | None = None,
    mutes: Mutes | None = None,
) -> list[Answer]:
    """One answer for each (backend name, question), in order. `read` takes the place of a backend's search.

    A hook gives its `deadline`, on the monotonic clock, and takes what is ready. A command waits for the index.
    What the user has muted is left out, except from a search.
    """
    mutes, unasked = mutes or Mutes(repo), deadline is not None
    until = deadline or time.monotonic() + settings.values.get("deadline", _SECONDS_FOR_A_COMMAND)

    def own_answers() -> list[Answer]:
        if not (questions := [question for name, question in calls if name == LOCAL]):
            return []
        from memhooks.local.backend import LocalBackend

        local = LocalBackend(repo, settings, unasked=unasked)
        try:
            return [_ask_local(local, question, until, read, mutes) for question in questions]
        finally:
            local.close()

    if not (remote := [call for call in calls if call[0] != LOCAL]):
        return [*mutes.left_of(own_answers())]
    from memhooks.remote.fanout import FanOut

    # The servers are started first, and `local` is loaded and answers while they work.
    with FanOut(repo, settings, remote, until, read) as servers:
        ours, theirs = iter(own_answers()), iter(servers.answers())
    return [*mutes.left_of([next(ours if name == LOCAL else theirs) for name, _ in calls])]


def of_every_backend(settings: Settings, questions: Iterable[Question]) -> list[tuple[str, Question]]:
    return [(backend, question) for question in questions for backend in settings.backends]


def failures(answers: Sequence[Answer]) -> list[str]:
    return unique(f"could not ask {answer.backend}: {answer.error}" for answer in answers if answer.error)


def _ask_local(local: LocalBackend, question: Question, deadline: float, read: Read | None, mutes: Mutes) -> Answer:
    request = question.request.replace(timeout=deadline - time.monotonic())
    if request.unasked and request.timeout <= 0:
        return Answer(LOCAL, question, delay="time ran out")
    try:
        if read:
            return Answer(LOCAL, question, [*map(Candidate, read(local, request))])
        excludes = Excludes(request.exclude)
        candidates, delay = local.offer(
            request,
            lambda memory: excludes.covers(memory) or mutes.covers(memory),
            question.sources() if isinstance(question, reserve.ReserveQuestion) else (),
        )
    except BackendError as error:
        return Answer(LOCAL, question, error=str(error))
    return Answer(LOCAL, question, candidates, delay=delay, is_indexing=local.is_indexing)
