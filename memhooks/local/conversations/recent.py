"""What a conversation's start is told of the last week's conversations, in brief."""

from __future__ import annotations

from memhooks.core import words
from memhooks.core.config import load_settings
from memhooks.core.questions import Candidate
from memhooks.core.quoting import CUT
from memhooks.local import database
from memhooks.local.conversations import index
from memhooks.local.conversations.shelf import is_news

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memhooks.local.conversations.shelf import Shelf
    from memhooks_adapters.base import Request

_RECAPS, _DECISIONS = 2, 2
_SELF_EXPLAINING_WORDS = 5


def candidates(shelf: Shelf, request: Request) -> Iterator[Candidate]:
    """Of a decision only the user's words: an excerpt's start could show an approach without its rejection."""
    since, until = database.time_span(request)
    facts = shelf.facts(row for row, _, decides in shelf.between(since, until) if decides >= index.ROUTINE)
    others = [row for row in facts if is_news(facts[row], request)]
    for row in sorted(others, key=lambda row: (-round(facts[row].decides, 1), -facts[row].time))[:_DECISIONS]:
        memory = shelf.memory(row)
        memory.text = f"User: {memory.title.removesuffix(CUT)}{CUT}"
        says_nothing = len(words.words(memory.title)) < _SELF_EXPLAINING_WORDS
        yield Candidate(memory, {"conversation": 1, "decides": facts[row].decides, "says nothing": says_nothing})
    if load_settings(shelf.repo).capture:
        for memory in shelf.recaps(since, _RECAPS, request.conversation):
            yield Candidate(memory, {"conversation": 1, "recap": 1})
