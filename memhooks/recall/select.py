"""One ranking from many answers. Backends' scores are not comparable, so only rank counts."""

from __future__ import annotations

from memhooks.core import state
from memhooks.core.config import LOCAL
from memhooks.core.quoting import without_sign_offs
from memhooks.core.words import unique, words
from memhooks.routing.exclude import excluded_by

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.recall.plan import Answer, Question
    from memhooks_adapters.base import Memory

_MAX_REASONS = 2


class Find:
    """A memory with its standing among all that were found."""

    __slots__ = ("is_brief", "key", "leads", "memory", "weight")

    def __init__(self, memory: Memory, weight: float = 0.0) -> None:
        self.memory = memory
        self.key = state.digest(
            " ".join(words(without_sign_offs(memory.text))) + memory.status
        )  # equal for equal texts
        self.weight = weight
        self.is_brief = False  # found only for being recent
        self.leads = False  # the best answer to a cue, or a named page


class Fused:
    def __init__(self) -> None:
        self.finds: list[Find] = []  # best first
        self.answered: set[str] = set()  # keys of the questions that found something
        self.excluded = 0


def fuse(answers: Sequence[Answer]) -> Fused:
    """Apply excludes, merge duplicates and rank. Cues earlier in `answers` count for more."""
    fused = Fused()
    finds: dict[str, Find] = {}
    reasons: dict[str, list[str]] = {}
    excluded: set[str] = set()
    turns: dict[str, int] = {}
    for answer in answers:
        question = answer.question
        kind = question.request.kind
        for rank, found in enumerate(_kept(answer, excluded)):
            fused.answered.add(question.key)
            turn = turns.setdefault(question.key, len(turns)) if kind in ("cue", "page") else 0
            find = finds.setdefault(found.key, found)
            find.weight += _weight(question, turn, rank)
            find.is_brief = kind == "recent" and (find is found or find.is_brief)
            find.leads |= kind in ("cue", "page") and rank == 0
            reasons.setdefault(find.key, []).append(found.memory.why or question.why)
    for find in finds.values():
        find.memory.why = "; ".join(unique(reasons[find.key])[:_MAX_REASONS])
    fused.finds = sorted(finds.values(), key=lambda find: -find.weight)
    fused.excluded = len(excluded - finds.keys())
    return fused


def _kept(answer: Answer, excluded: set[str]) -> list[Find]:
    kept: dict[str, Find] = {}
    for memory in answer.memories:
        if len(kept) == answer.question.depth:
            break
        memory.backend = answer.backend
        find = Find(memory)
        record_path = memory.source if answer.backend == LOCAL and memory.type != "commit" else None
        if excluded_by(answer.question.request.exclude, memory.text, memory.tags, record_path):
            excluded.add(find.key)
        elif memory.text.strip():
            kept.setdefault(find.key, find)
    return list(kept.values())


def _weight(question: Question, turn: int, rank: int) -> float:
    """Each cue's best answer competes with the task's best few, but a long list of cues cannot crowd those out."""
    if question.request.kind == "task":
        return 1 / (1 + rank / 3)
    if question.request.kind == "recent":
        return 0.01 / (1 + rank)
    return 0.9 / (1 + turn / 2) / (1 + 2.5 * rank)
