"""A server's copies of the repository's own commits."""

from __future__ import annotations

from memhooks.core.config import LOCAL
from memhooks.core.questions import Answer, Candidate, is_commit
from memhooks.core.quoting import without_sign_offs
from memhooks.core.words import words
from memhooks.routing.exclude import Excludes
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_SHORTEST_HASH = 7
_FEWEST_WORDS = 3  # many texts open with "Fix tests"


def with_originals(answers: Sequence[Answer]) -> Sequence[Answer]:
    """The answers, with the commit that `local` offers in the place of each copy of it.

    The two then count once, and the one that is shown knows of its revert. A copy keeps its rank and its evidence.
    """
    theirs = [answer for answer in answers if answer.backend != LOCAL and answer.question.request.kind != "search"]
    if not any(answer.candidates for answer in theirs):
        return answers
    commits = {own.memory.id: own for answer in answers for own in answer.candidates if is_commit(own.memory)}
    by_hash = {sha[:_SHORTEST_HASH]: own for sha, own in commits.items()}
    by_subject = {_spelling(own.memory.title): own for own in commits.values()}

    def original(copy: Memory) -> Candidate | None:
        for name in "".join(mark if mark.isalnum() else " " for mark in f"{copy.id} {copy.source}").split():
            if (own := by_hash.get(name[:_SHORTEST_HASH])) and own.memory.id.startswith(name):
                return own
        if own := by_subject.get(_spelling(copy.text.lstrip().partition("\n")[0])):
            message = _spelling(without_sign_offs(own.memory.text))
            if message.count(" ") >= _FEWEST_WORDS and _spelling(copy.text).startswith(message):
                return own
        return None

    def replaced(answer: Answer) -> Answer:
        excludes, candidates = Excludes(answer.question.request.exclude), []
        for candidate in answer.candidates:
            if (own := original(candidate.memory)) and not excludes.covers(candidate.memory):
                candidate = Candidate(Memory(**own.memory.fields()), candidate.evidence, own.sequels)
                candidate.memory.why = ""
            candidates.append(candidate)
        return answer.with_candidates(candidates)

    return [replaced(answer) if answer in theirs else answer for answer in answers]


def _spelling(text: str) -> str:
    return "".join(f"{word} " for word in words(text))
