"""What travels along the pipeline: a question, each backend's answer to it, and the candidates in that answer."""

from __future__ import annotations

from memhooks.core.config import LOCAL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import Any

    from memhooks_adapters.base import Memory, Request

CONVERSATION = "conversation"  # the `type` of what was said in one
SUMMARY_TYPES = ("summary", "observation")  # those of what was written about one


class Question:
    """A request that every backend is asked. `depth` is how many of each answer's candidates may be kept.

    `request.options` holds every backend's options by name, until `remote` picks out one backend's own.
    """

    __slots__ = ("cue_source", "depth", "key", "request", "why", "withheld")

    def __init__(
        self, request: Request, key: str, why: str, depth: int, cue_source: str = "", withheld: Sequence[str] = ()
    ) -> None:
        self.request = request
        self.key = f"{request.kind} {banks_key(request.bank, request.options)} {key}"  # equal: not worth asking twice
        self.why = why
        self.depth = depth
        self.cue_source = cue_source  # the hook file that asks, if this is a cue
        self.withheld = withheld  # excludes that filter the answer, but are never sent to a server


class Candidate:
    """A memory that a backend offers, with the evidence for it. `recall/gate.py` lists what evidence can say."""

    __slots__ = ("evidence", "is_brief", "key", "leads", "memory", "sequels", "shown", "weight")

    def __init__(
        self, memory: Memory, evidence: dict[str, float] | None = None, sequels: Sequence[Memory] = ()
    ) -> None:
        self.memory = memory
        self.evidence = evidence or {}
        self.sequels = sequels  # what it must not be shown without, such as its revert
        # `select` sets the rest.
        self.key = ""  # equal for twins
        self.weight = 0.0
        self.is_brief = False  # a weaker match, or found only for being recent
        self.shown = ""  # its quoted excerpt, where a hook gives less than the whole
        self.leads = False  # the best answer to a cue, or a named page


class Answer:
    """One backend's candidates, best first. With `error` it could not be asked; with `delay`, not fully yet."""

    __slots__ = ("backend", "candidates", "delay", "error", "is_indexing", "question")

    def __init__(
        self,
        backend: str,
        question: Question,
        candidates: Sequence[Candidate] = (),
        *,
        error: str = "",
        delay: str = "",
        is_indexing: bool = False,
    ) -> None:
        self.backend = backend
        self.question = question
        self.candidates = candidates
        self.error = error
        self.delay = delay
        self.is_indexing = is_indexing  # the delay is that an index is not ready

    @property
    def memories(self) -> list[Memory]:
        return [candidate.memory for candidate in self.candidates]

    def with_candidates(self, others: Sequence[Candidate]) -> Answer:
        return Answer(
            self.backend, self.question, others, error=self.error, delay=self.delay, is_indexing=self.is_indexing
        )


def banks_key(bank: str | None, options: Mapping[str, Any]) -> str:
    """Equal where the hook files pick the same bank on every backend."""
    return " ".join([str(bank), *(f"{name}={table['bank']}" for name, table in options.items() if "bank" in table)])


def is_commit(memory: Memory) -> bool:
    """Its `type` would not tell: a record may claim any."""
    return memory.backend == LOCAL and memory.source == f"commit {memory.id[:8]}"


def is_excerpt(memory: Memory) -> bool:
    """Whether it is some turns of a kept conversation."""
    return memory.backend == LOCAL and memory.type == CONVERSATION and "#" in memory.id
