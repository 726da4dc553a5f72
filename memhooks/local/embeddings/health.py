"""How recall by meaning is doing, for `doctor`. It loads the model, but downloads and builds nothing."""

from contextlib import closing

from memhooks.core.config import Settings
from memhooks.core.repo import Repo
from memhooks.local.embeddings.choice import Choice, UnavailableError
from memhooks.local.embeddings.model import Model
from memhooks.local.embeddings.store import open_store

_SECONDS = 10.0
_REBUILD = "run `memhooks index`"


def meaning_health(repo: Repo, settings: Settings) -> tuple[str, str]:
    """What there is to say, and the fix if anything is amiss."""
    choice = Choice(repo, settings)
    try:
        model = Model(choice, seconds=_SECONDS)
    except UnavailableError as error:
        return _split(str(error))
    if not (store := open_store(choice)):
        return f"no vectors from {choice.model}", _REBUILD
    with closing(store):
        if not store.is_sound():
            return "the vectors are damaged", _REBUILD
        if not model.has_made(store):
            return f"{choice.model} has changed since the vectors were built", _REBUILD
        count = sum(len(store.names(owner)) for owner in store.owners())
        if not store.finished():
            return f"only {count:,} memories have a vector so far", _REBUILD
    if trouble := choice.trouble():
        return _split(f"in an earlier hook, {trouble}")
    return f"{count:,} with a vector from {choice.model}", ""


def _split(cause_and_fix: str) -> tuple[str, str]:
    cause, _, fix = cause_and_fix.rpartition("; ")
    return (cause, fix) if cause else (fix, _REBUILD)
