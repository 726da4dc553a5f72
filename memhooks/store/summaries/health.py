"""How summaries are doing, for `doctor`. It asks each model's server whether it is there, and runs no model."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from memhooks.core import state
from memhooks.core.config import Settings
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.local.conversations import kept as conversations
from memhooks.local.conversations.summaries import kept
from memhooks.routing.display import count
from memhooks.store.summaries import writing
from memhooks.store.summaries.models import models_of
from memhooks_adapters.base import BackendError

_AGAIN = "run `memhooks summarise`"


def findings(repo: Repo, settings: Settings) -> Iterator[tuple[Literal["ok", "note", "problem"], str, str]]:
    """Each with its message and its fix. There are none for somebody who has never asked for summaries."""
    paths, models = conversations.stamps(repo), models_of(settings)
    for path in paths:
        try:
            with suppress(OSError):
                kept.load(path)
        except MemHooksError as error:
            yield "problem", str(error), _AGAIN if isinstance(error, conversations.DamagedError) else "upgrade MemHooks"
    if settings.values.get("summarise") and not settings.capture:
        yield "note", "`summarise` is set, but it follows capture, which is off", "run `memhooks capture on`"
    if settings.values.get("summarise") and not models:
        yield "note", "no model is named, so they are put together by rule", "set `url` and `model` under [summaries]"
    for model in models:
        try:
            model.probe()
            yield "ok", f"the server of {model.name} answers", ""
        except BackendError as error:
            yield "problem", f"{model.name}: {error}", "start its server, or correct [summaries] in your config"
    if models and (waiting := len(writing.open_work(paths))):
        yield "note", f"no model has read all of {count(waiting, 'conversation')}", _AGAIN
    for fault in (models and state.load(writing.trouble_path(repo))) or ():
        yield "note", f"in the last run, {fault}", "if that goes on, correct [summaries] in your config"
