"""Looking at the backends without recalling: whether each one works, and what a recall would send it."""

from __future__ import annotations

import time

from memhooks.core.config import LOCAL
from memhooks.core.questions import Question
from memhooks.core.redact import scrub
from memhooks.remote import outgoing
from memhooks.remote.connection import Connection
from memhooks.remote.fanout import FanOut
from memhooks_adapters.base import Memory, Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from memhooks.core.config import Settings
    from memhooks.core.repo import Repo

_PATIENCE_SECONDS = 10.0


class Health:
    """`state` is "ok", "empty" (it answers, but its bank holds nothing, as a misspelt one would) or "failed"."""

    __slots__ = ("bank", "detail", "kind", "name", "state")

    def __init__(self, name: str, kind: str, bank: str | None, state: str, detail: str) -> None:
        self.name = name
        self.kind = kind
        self.bank = bank
        self.state = state
        self.detail = detail  # one line for a person, with no key in it


def check_backends(repo: Repo, settings: Settings) -> list[Health]:
    """Ask each of the project's servers now, side by side, whether it was down lately or not. Never raises."""
    return _check(repo, settings, [name for name in settings.backends if name != LOCAL])


def check_backend(repo: Repo, settings: Settings, name: str) -> Health:
    return _check(repo, settings, [name])[0]


def dry_run(repo: Repo, settings: Settings, asked: Sequence[Question]) -> list[dict[str, Any]]:
    """For each backend and question, the native `calls`, with keys masked, and any `notes`. Nothing is sent."""
    entries: list[dict[str, Any]] = []
    for name in settings.backends:
        connection = None if name == LOCAL else Connection(repo, settings, name)
        for question in asked:
            calls, notes = _preview(connection, question) if connection else ([], ["answered from the local index"])
            entries.append({"backend": name, "why": scrub(question.why), "calls": calls, "notes": notes})
    return entries


def _preview(connection: Connection, question: Question) -> tuple[list[str], list[str]]:
    try:
        request = outgoing.request_for(connection, question, connection.bank_for(question.request))
        if preview := getattr(connection.backend(), "preview", None):
            calls = preview(request)
        else:
            calls = [f"{connection.kind}.search({request.query!r}, bank={request.bank!r})"]
    except Exception as error:
        return [], [f"would not be asked: {connection.cause_of(error)}"]
    options = connection.options_in(question.request)
    unused = options.keys() - request.options.keys() - outgoing.admitted(options, outgoing.COMMON_OPTIONS).keys()
    notes = [f"the option `{key}` is ignored: unknown here, or with a bad value" for key in sorted(unused)]
    if options.get("synthesis") is True and not connection.table.get("synthesis"):
        notes.append(f"no synthesis without `synthesis = true` under [backends.{connection.name}] in your config")
    return [*map(connection.cleaned, calls)], [*map(connection.cleaned, notes)]


def _check(repo: Repo, settings: Settings, names: Sequence[str]) -> list[Health]:
    probe = Question(Request("memory", limit=4), "", "", 1)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    with FanOut(repo, settings, [(name, probe) for name in names], deadline, _probe) as servers:
        answers = servers.answers()
    found = []
    for answer in answers:
        connection = Connection(repo, settings, answer.backend)
        where = f"the bank `{connection.default_bank}`" if connection.default_bank else "it"
        state = "failed" if answer.error else "ok" if answer.memories else "empty"
        detail = answer.error or f"it answers, {'and' if answer.memories else 'but'} {where} "
        detail += {"ok": "can be read", "empty": "holds no memories", "failed": ""}[state]
        found.append(Health(connection.name, connection.kind, connection.default_bank, state, detail))
    return found


def _probe(backend: Any, request: Request) -> list[Memory]:
    """A token memory stands for "the bank holds some". Where an adapter cannot tell, a search that works must do."""
    if not hasattr(backend, "has_memories"):
        backend.search(request)
    elif not backend.has_memories(request):
        return []
    return [Memory("", "")]
