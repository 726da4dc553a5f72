"""Looking into every connected backend on a person's request, with the same guards as recall.

Each function gives one Answer a backend, in the config's order: its `memories`, or the `error` that kept it from being
asked. `backend` narrows that to one name. Nothing is fused, and no hook file's `exclude` applies.
"""

from collections.abc import Callable, Sequence
from typing import Any

from memhooks.core.config import LOCAL, Settings
from memhooks.core.repo import Repo
from memhooks.local.backend import LocalBackend
from memhooks.queries.packs import patience
from memhooks.recall.ask import gather
from memhooks.recall.plan import Answer, Question
from memhooks.remote import FanOut, incoming
from memhooks.remote.connection import Connection
from memhooks_adapters.base import BackendError, Memory, Request

_ANYWHERE = Request()
_MOST_FROM_A_SERVER = 100


def search(repo: Repo, settings: Settings, request: Request, backend: str | None = None) -> list[Answer]:
    """What matches a Request of kind "search". With no query, each lists its newest memories."""
    return gather(repo, settings, _calls(settings, request, backend), patience(settings), unasked=False)


def get(
    repo: Repo, settings: Settings, id: str, backend: str | None = None, place: Request = _ANYWHERE
) -> list[Answer]:
    """The memory with that id, from each backend that has one. `place` gives a hook file's bank and options."""

    def read(adapter: Any, request: Request) -> Sequence[Memory]:
        memory = adapter.get(id, request) if hasattr(adapter, "get") else None
        return [memory] if memory else []

    return _from_each(repo, settings, _calls(settings, place, backend), read)


def around(
    repo: Repo, settings: Settings, id: str, limit: int, backend: str | None = None, place: Request = _ANYWHERE
) -> list[Answer]:
    """That memory with up to `limit` neighbours on each side, oldest first."""

    def read(adapter: Any, request: Request) -> Sequence[Memory]:
        return [*adapter.around(id, request)] if hasattr(adapter, "around") else []

    return _from_each(repo, settings, _calls(settings, place.replace(limit=limit), backend), read)


def _calls(settings: Settings, request: Request, backend: str | None) -> list[tuple[str, Question]]:
    calls = []
    for name in settings.backends:
        if backend in (None, name):
            question = Question(request, request.query, "search", request.limit)
            question.request = _suited(request, name)  # a Question would ask for more than is wanted
            calls.append((name, question))
    return calls


def _suited(request: Request, backend: str) -> Request:
    if backend != LOCAL:
        return request.replace(limit=min(request.limit, _MOST_FROM_A_SERVER))
    return request if request.query else request.replace(kind="recent")


def _from_each(
    repo: Repo,
    settings: Settings,
    calls: list[tuple[str, Question]],
    read: Callable[[Any, Request], Sequence[Memory]],
) -> list[Answer]:
    def from_server(connection: Connection, request: Request) -> list[Memory]:
        return incoming.cleaned(connection, read(connection.backend(), request))

    def from_local(question: Question) -> Answer:
        local = LocalBackend(repo, settings)
        try:
            return Answer(LOCAL, question, read(local, question.request))
        except BackendError as error:
            return Answer(LOCAL, question, error=str(error))
        finally:
            local.close()

    remote = [call for call in calls if call[0] != LOCAL]
    with FanOut(repo, settings, remote, patience(settings), unasked=False, read=from_server) as servers:
        answers = [from_local(question) for name, question in calls if name == LOCAL] + servers.answers()
    return sorted(answers, key=lambda answer: settings.backends.index(answer.backend))
