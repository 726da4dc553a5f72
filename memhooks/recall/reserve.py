"""What a hook's budget must never starve: `critical` memories and the user's corrections."""

from __future__ import annotations

from memhooks.core.questions import Question

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.questions import Candidate

# Above what any rank earns, and below a standing rule.
_CRITICAL, _CORRECTION = 6, 4


class ReserveQuestion(Question):
    """A question about the task, once only the reserve is left. It is asked once for each file, whatever the lines."""

    __slots__ = ()

    def __init__(self, task: Question, occasion: str) -> None:
        request = task.request
        subject = request.query if occasion == "prompt" else ""
        super().__init__(request, f"reserve {occasion} {[*request.paths]} {subject}", task.why, task.depth)

    def sources(self) -> tuple[str, ...]:
        """No commit has a claim on the reserve, but commits tell what a file was called when it was corrected."""
        return ("conversations", "records", "commits") if self.request.paths else ("conversations", "records")


def narrowed(questions: Sequence[Question], occasion: str) -> list[Question]:
    """What is still asked on the reserve. Standing rules are, since they may be critical."""
    rules = [question for question in questions if question.request.kind == "standing"]
    return rules + [ReserveQuestion(question, occasion) for question in questions if question.request.kind == "task"]


def precedence(candidate: Candidate) -> int:
    """0 for a memory that has no claim on the reserve."""
    has = candidate.evidence.get
    return 0 if has("outdated") else _CRITICAL if has("critical") else _CORRECTION if has("correction") else 0


def in_order(candidates: Sequence[Candidate], question: Question) -> Sequence[Candidate]:
    """Only the head of an answer is looked at, so for a hook these go there."""
    if isinstance(question, ReserveQuestion):
        candidates = [*filter(precedence, candidates)]
    if question.request.unasked and question.request.kind == "task":
        return sorted(candidates, key=lambda candidate: -precedence(candidate))
    return candidates
