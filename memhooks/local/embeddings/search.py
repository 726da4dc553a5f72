"""Adding what matches in meaning to what the words found. Whatever goes wrong, the words' answer stands."""

from __future__ import annotations

import _thread

from memhooks.core import jobs
from memhooks.core.errors import MemHooksError
from memhooks.core.locks import LockBusyError, is_held
from memhooks.local import database
from memhooks.local.conversations.index import has_unplaced
from memhooks.local.embeddings import fusion
from memhooks.local.embeddings.choice import Choice, UnbuiltError, warning
from memhooks.local.embeddings.corpus import Corpus
from memhooks.local.embeddings.nearest import Neighbours
from memhooks.local.embeddings.store import DamageError, open_store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.config import Settings
    from memhooks.core.questions import Candidate
    from memhooks.core.repo import Repo
    from memhooks.local.embeddings.model import Model
    from memhooks.local.embeddings.store import Store
    from memhooks.local.source import Sources
    from memhooks_adapters.base import Request

# The rest of a hook's time is for the questions that come after this one.
_SHARE_OF_TIME = 0.75
# A command embeds this many new memories itself, and leaves more to the builder.
_FEW_MEMORIES = 64


class Meaning:
    """Lives as long as one recall. The first failure ends its use, and is added to the settings' warnings."""

    def __init__(self, sources: Sources, settings: Settings) -> None:
        self._sources = sources
        self._warnings = settings.warnings
        self._choice = Choice(sources.repo, settings)
        self._store: Store | None = None
        self._corpus: Corpus | None = None
        self._neighbours: dict[str, Neighbours] = {}
        self._model: Model | None = None
        self._embedder: _Embedder | None = None
        self._has_failed = False

    def fused(self, by_words: list[Candidate], request: Request) -> list[Candidate]:
        if self._has_failed or not fusion.is_useful_for(request):
            return by_words
        try:
            store = self._current_store(request)
            if not (question := store.question(request.query) or self._embed(store, request)):
                return by_words
            nearest = {owner: neighbours.of(question) for owner, neighbours in self._neighbours.items()}
        except (MemHooksError, OSError, database.Error) as error:
            self._fail(error)
            return by_words
        assert self._corpus
        return fusion.fused(self._corpus, request, by_words, nearest)

    def close(self) -> None:
        for held in (self._store, self._embedder):
            if held:
                held.close()
        self._store = self._embedder = None

    def keep_placing(self) -> None:
        """Decisions lose their places when their index is rebuilt, and have none yet in a new work tree."""
        for talk in self._sources.named("conversations") if self._choice.is_in_process else ():
            if talk.shelf and has_unplaced(talk.shelf.db, self._choice.repo) and not self._choice.is_resting():
                jobs.start(self._choice.repo, "vectors")

    def _current_store(self, request: Request) -> Store:
        store = self._store = self._store or open_store(self._choice)
        if not store:
            if not self._sources.unasked:
                self._loaded_model(request)  # if that is missing too, it is the cause to report
            raise UnbuiltError("the vectors are still being built")
        if not self._corpus:
            corpus = self._corpus = Corpus(self._sources)
            if store.finished().get(corpus.owner) != corpus.version:
                self._catch_up(store, corpus, request)
            self._neighbours = {owner: Neighbours(store, corpus, owner) for owner in corpus.sources}
        return store

    def _catch_up(self, store: Store, corpus: Corpus, request: Request) -> None:
        if not self._sources.unasked:
            from memhooks.local.embeddings import building

            model = self._loaded_model(request)
            model.must_have_made(store)
            total, missing = building.survey(store, corpus)
            if len(missing) > _FEW_MEMORIES:
                self._warn(f"{len(missing):,} of {total:,} memories have no vector yet; `memhooks index` builds them")
            else:
                try:
                    building.catch_up(self._choice, model, store, corpus)
                    return
                except LockBusyError:
                    pass
        self._start_builder()

    def _embed(self, store: Store, request: Request) -> bytes | None:
        """A later hook of the same turn gets None, and leaves its question for the next load of the model."""
        if not self._sources.unasked:
            self._loaded_model(request).embed_questions(store, [request.query])
            return store.question(request.query)
        store.keep_questions([(request.query, None)])
        if not self._embedder and not self._choice.is_resting() and store.claim_turn(request.prompt):
            self._embedder = _Embedder(self._choice.repo)
        if self._embedder and not self._embedder.work(seconds := request.timeout * _SHARE_OF_TIME):
            self._choice.note_trouble(f"the model took over {seconds:.1f} s; raise `deadline`", rest=False)
            self._embedder.close()
            self._embedder = None
        return store.question(request.query)

    def _loaded_model(self, request: Request) -> Model:
        from memhooks.local.embeddings.model import Model

        if not self._model:
            self._model = Model(self._choice, seconds=request.timeout * _SHARE_OF_TIME)
            self._choice.end_rest()
        return self._model

    def _fail(self, error: Exception) -> None:
        self._has_failed = True
        self.close()
        if isinstance(error, DamageError) or (isinstance(error, database.Error) and database.is_damage(error)):
            error = UnbuiltError("the vectors were damaged, and are being built again")
        if isinstance(error, UnbuiltError):
            self._start_builder()
        self._warn(warning(error))

    def _start_builder(self) -> None:
        repo = self._choice.repo
        if not (self._choice.is_resting() or is_held(jobs.lock_path(repo, "vectors"))):
            jobs.launch(repo, "vectors")

    def _warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.append(text)


class _Embedder:
    """A process that embeds the store's waiting questions on request, and ends when we do.

    A hook never loads a model itself: native code could outlast its deadline, or crash it.
    The process writes to the store, so what comes too late for this hook is there for the next.
    """

    def __init__(self, repo: Repo) -> None:
        child = jobs.launch(repo, "embed", piped=True)
        assert child.stdin
        assert child.stdout
        self._requests, self._replies = child.stdin, child.stdout

    def work(self, seconds: float) -> bool:
        """Whether it finished, or ended, in time."""
        done = _thread.allocate_lock()
        done.acquire()
        _thread.start_new_thread(self._exchange, (done,))  # Windows cannot wait on a pipe with a timeout
        return done.acquire(timeout=max(seconds, 0))

    def close(self) -> None:
        self._requests.close()

    def _exchange(self, done: _thread.LockType) -> None:
        try:
            self._requests.write(b"\n")
            self._replies.read(1)
        except (OSError, ValueError):  # it has ended, or we have closed it
            pass
        done.release()
