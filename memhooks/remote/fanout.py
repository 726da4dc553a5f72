"""Putting questions to the servers side by side, and collecting what has come back by a deadline."""

from __future__ import annotations

import time

from memhooks.core.questions import Answer, Candidate
from memhooks.remote import incoming, outgoing, prefetched
from memhooks.remote.connection import Connection
from memhooks_adapters.base import BackendError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, TypeAlias

    from memhooks.core.config import Settings
    from memhooks.core.questions import Question
    from memhooks.core.repo import Repo
    from memhooks_adapters.base import Memory, Request

    Read: TypeAlias = Callable[[Any, Request], Sequence[Memory]]
else:
    Read = object

_SYNTHESIS_SECONDS = 120.0
# An adapter gives up this much sooner than we do, so that it can say why, or return what it has.
_HEAD_START = 0.03
_ABOUT_ONE_REQUEST = (400, 413, 422)  # these statuses say nothing about the server's health


class FanOut:
    """`with FanOut(...) as servers:` starts every call at once, and `servers.answers()` waits for them.

    Each call has a daemon thread, so that a server that never finishes cannot keep the process alive. With
    `keeps`, the answers are fetched ahead for the hooks to come.
    """

    def __init__(
        self,
        repo: Repo,
        settings: Settings,
        calls: Sequence[tuple[str, Question]],
        deadline: float,
        read: Read | None = None,
        *,
        keeps: bool = False,
    ) -> None:
        self._connections = {name: Connection(repo, settings, name) for name in dict(calls)}
        self._calls = []
        for name, question in calls:
            is_slow = outgoing.may_synthesise(self._connections[name], question)
            until = time.monotonic() + _SYNTHESIS_SECONDS if is_slow and "deadline" not in settings.values else deadline
            self._calls.append(_Call(self._connections[name], question, until, read, keeps))

    def __enter__(self) -> FanOut:
        for call in self._calls:
            call.start()
        return self

    def __exit__(self, *exception: object) -> None:
        for connection in self._connections.values():
            connection.close()

    def answers(self) -> list[Answer]:
        """One for each call, in order."""
        answers = [call.answer() for call in self._calls]
        by_bank: dict[tuple[Connection, str | None], list[tuple[_Call, Answer]]] = {}
        for call, answer in zip(self._calls, answers, strict=True):
            if call.was_made and call.status not in _ABOUT_ONE_REQUEST:
                by_bank.setdefault((call.connection, call.bank), []).append((call, answer))
        for (connection, bank), made in by_bank.items():
            if all(answer.error for _, answer in made):
                connection.outage(bank).note(made[0][1].error, max(call.retry_after for call, _ in made))
            else:
                connection.outage(bank).clear()
        return answers


class _Call:
    def __init__(
        self, connection: Connection, question: Question, deadline: float, read: Read | None, keeps: bool
    ) -> None:
        self.connection = connection
        self.bank: str | None = None
        self.was_made = False
        self.status = 0
        self.retry_after = 0.0
        self._question = question
        self._deadline = deadline
        self._unasked = question.request.unasked
        self._read = read
        self._keeps = keeps
        self._answer: Answer | None = None

    def start(self) -> None:
        """Whatever can be refused is refused here, before anything heavy is imported."""
        connection = self.connection
        try:
            connection.prepare()
            self.bank = connection.bank_for(self._question.request)
            if not self._keeps and (ready := prefetched.load(connection, self._question, self.bank)) is not None:
                self._answer = Answer(connection.name, self._question, ready)
                return
            if self._unasked and (cause := connection.outage(self.bank).cause()):
                raise BackendError(cause)
        except BackendError as error:
            self._answer = self._failed(error)
            return
        if self._unasked and self._deadline <= time.monotonic():
            self._answer = Answer(connection.name, self._question, delay="time ran out")
            return
        import threading

        connection.warm_up()

        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        self.was_made = True

    def answer(self) -> Answer:
        if self.was_made:
            self._thread.join(max(self._deadline - time.monotonic(), 0))
        return self._answer or self._failed(BackendError("timed out: no answer by the deadline"))

    def _run(self) -> None:
        try:
            request = outgoing.request_for(self.connection, self._question, self.bank)
            request.timeout = self._deadline - time.monotonic() - _HEAD_START
            connection, backend = self.connection, self.connection.backend()
            found = incoming.cleaned(
                connection, self._read(backend, request) if self._read else [*backend.search(request)]
            )
            candidates = [*map(Candidate, found)] if self._read else incoming.candidates(connection, request, found)
            if self._keeps:
                prefetched.save(connection, self._question, self.bank, candidates)
            self._answer = Answer(connection.name, self._question, candidates)
        except Exception as error:
            self.status, self.retry_after = getattr(error, "status", 0), getattr(error, "retry_after", 0.0)
            self._answer = self._failed(error)

    def _failed(self, error: Exception) -> Answer:
        return Answer(self.connection.name, self._question, error=self.connection.cause_of(error))
