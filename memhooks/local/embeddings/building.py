"""Embedding what has no vector yet, and the jobs that load the model for a hook."""

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from memhooks.core import jobs
from memhooks.core.config import Settings, load_settings
from memhooks.core.locks import Lock, LockBusyError
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.conversations import placing
from memhooks.local.embeddings import corpus
from memhooks.local.embeddings.choice import Choice, UnavailableError, UnbuiltError
from memhooks.local.embeddings.corpus import Corpus
from memhooks.local.embeddings.model import Model
from memhooks.local.embeddings.store import COMMITS, Store, new_store, open_store, store_path
from memhooks.local.source import Sources

Progress = Callable[[int, int], None]

# Each batch is one transaction, so recall gains as the build goes on and a killed builder loses little.
_BATCH = 32
_MOST_QUESTIONS = 2000
_BUSY_MILLISECONDS = 10_000
_QUESTIONS_AT_ONCE = 40
_NICENESS = 10


def build(
    choice: Choice,
    *,
    may_download: bool = False,
    cues: Sequence[str] = (),
    progress: Progress | None = None,
    wait: float = 3600,
    placing_progress: Progress | None = None,
) -> tuple[int, int, int]:
    """Bring the index and its vectors up to date.

    Returns how many memories have a vector, how many of those are new, and how many decisions are placed on files.
    """
    try:
        with Lock(jobs.lock_path(choice.repo, "vectors"), wait):
            # The model loads first, so that a mistyped name does not cost the vectors that there are.
            model = Model(choice, may_download=may_download)
            with closing(Sources(choice.repo).open()) as sources, closing(_store_of(choice, model)) as store:
                store.db.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")  # hooks write their questions here
                asked = dict.fromkeys([*cues[:_MOST_QUESTIONS], *store.waiting_questions(_MOST_QUESTIONS)])
                model.embed_questions(store, [text for text in asked if not store.question(text)])
                counts = _complete(choice, model, store, Corpus(sources), progress)
            placed = _place_decisions(choice, model, store, placing_progress)
    except (database.Error, OSError) as error:
        raise UnavailableError(f"cannot write {store_path(choice.repo)}: {error}") from None
    choice.forget_trouble()
    return *counts, placed


def vectors_job(repo: Repo) -> None:
    choice = Choice(repo, load_settings(repo))
    if sys.platform != "win32":
        os.nice(_NICENESS)
    try:
        with suppress(LockBusyError):
            build(choice, wait=0.1)
    except UnavailableError as error:
        choice.note_trouble(str(error), rest=True)


def place_new_decisions(repo: Repo, settings: Settings) -> None:
    """In the background, if the user's model can."""
    choice = Choice(repo, settings)
    if choice.is_in_process and not choice.is_resting() and placing.is_due(repo):
        jobs.start(repo, "vectors")


def embed_job(repo: Repo) -> None:
    """Each byte on standard input asks for the waiting questions, and one on standard output says they are done."""
    choice = Choice(repo, load_settings(repo))
    try:
        if store := open_store(choice):
            choice.forget_trouble()  # before the load, so that the hook can still note that this one was late
            model = Model(choice)
            with closing(store), suppress(BrokenPipeError):
                while os.read(0, 1):
                    model.embed_questions(store, store.waiting_questions(_QUESTIONS_AT_ONCE))
                    os.write(1, b"\n")
    except UnbuiltError:
        jobs.launch(repo, "vectors")
    except UnavailableError as error:
        choice.note_trouble(str(error), rest=True)


def catch_up(choice: Choice, model: Model, store: Store, memories: Corpus) -> None:
    """The same for a caller that has everything open. Raises LockBusyError if a builder is at work."""
    with Lock(jobs.lock_path(choice.repo, "vectors"), wait=0):
        _complete(choice, model, store, memories, None)


def survey(store: Store, memories: Corpus) -> tuple[int, list[tuple[str, str, int]]]:
    """How many memories should have a vector, and the owner, name and row id of each that has none."""
    total, missing = 0, []
    for owner, wanted in memories.wanted().items():
        known = store.names(owner)
        total += len(wanted)
        missing += [(owner, name, row) for name, row in wanted.items() if name not in known]
    return total, missing


def _place_decisions(choice: Choice, model: Model, store: Store, progress: Progress | None) -> int:
    if not choice.is_in_process:  # conversations reach no server
        return 0
    try:
        return placing.place(choice.repo, model.embed, store.sample.hex(), store.baseline, progress)
    except database.Error as error:
        raise UnavailableError(f"cannot write the index of conversations: {error}") from None


def _store_of(choice: Choice, model: Model) -> Store:
    if store := open_store(choice):
        if model.has_made(store) and store.is_sound():
            return store
        store.close()
    return new_store(choice, model.sample, model.baseline())


def _complete(
    choice: Choice, model: Model, store: Store, memories: Corpus, progress: Progress | None
) -> tuple[int, int]:
    total, missing = survey(store, memories)
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        passages = [(owner, name, text) for owner, name, row in batch for text in memories.passages(owner, row)]
        embedded = model.embed([text for *_, text in passages])
        store.add((owner, name, vector) for (owner, name, _), vector in zip(passages, embedded, strict=True))
        if progress:
            progress(start + len(batch), len(missing))
    _prune(choice, store, memories)
    store.finish(memories.owner, memories.version)
    return total, len(missing)


def _prune(choice: Choice, store: Store, memories: Corpus) -> None:
    """Commits of other branches stay while there is room, since HEAD may go back to them."""
    for owner in store.owners():
        known = store.names(owner)
        if owner == COMMITS:
            is_due = len(known) > 1.5 * corpus.MOST_MEMORIES
        else:
            is_due = owner == memories.owner or not os.path.isdir(choice.repo.state("worktrees", owner))
        if is_due:
            store.drop(owner, known - memories.wanted().get(owner, {}).keys())
