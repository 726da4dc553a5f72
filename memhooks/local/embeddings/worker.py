"""The processes that load the model for a hook: `python -m memhooks.local.embeddings.worker ROOT build|embed`."""

import os
import sys
from contextlib import closing, suppress

from memhooks.core.config import load_settings
from memhooks.core.locks import LockBusyError
from memhooks.core.repo import find_repo
from memhooks.local.embeddings import processes
from memhooks.local.embeddings.choice import Choice, UnavailableError, UnbuiltError
from memhooks.local.embeddings.model import Model
from memhooks.local.embeddings.store import open_store

_QUESTIONS_AT_ONCE = 40
_NICENESS = 10


def work(root: str, job: str) -> None:
    repo = find_repo(root)
    choice = Choice(repo, load_settings(repo))
    try:
        if job == "build":
            _build(choice)
        else:
            _embed_on_request(choice)
    except UnbuiltError:
        processes.start_builder(choice)
    except UnavailableError as error:
        choice.note_trouble(str(error), rest=True)


def _build(choice: Choice) -> None:
    from memhooks.local.embeddings.building import build

    if sys.platform != "win32":
        os.nice(_NICENESS)
    with suppress(LockBusyError):
        build(choice, wait=0.1)


def _embed_on_request(choice: Choice) -> None:
    """Each byte on standard input is a request, and one on standard output says that it is done."""
    if store := open_store(choice):
        choice.forget_trouble()  # before the load, so that the hook can still note that this one was late
        model = Model(choice)
        with closing(store), suppress(BrokenPipeError):
            while os.read(0, 1):
                model.embed_questions(store, store.waiting_questions(_QUESTIONS_AT_ONCE))
                os.write(1, b"\n")


if __name__ == "__main__":
    work(*sys.argv[1:])
