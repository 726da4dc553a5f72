"""A conversation as exchanges: one message from the user, and all that the agent said and did until the next."""

from functools import cached_property, lru_cache

from memhooks.core import words
from memhooks.local.conversations import kept
from memhooks.local.conversations.kept import Conversation, Edit, Turn

_SHORTEST_TELLING_LINE = 8
_STEM, _MOST_COMPARED, _MOST_PATHS = 4, 1500, 4


class Exchange:
    """`number` is the place of its first turn in the conversation, from 1."""

    def __init__(self, number: int, turn: Turn) -> None:
        is_prompt = turn.speaker != kept.AGENT
        self.number = number
        self.time = turn.time
        self.speaker = turn.speaker
        self.is_users = turn.speaker == kept.USER
        self.interrupts = turn.interrupts
        self.said = turn.text if is_prompt else ""
        self.replies: dict[int, Turn] = {} if is_prompt else {number: turn}  # the agent's turns, by their places

    @cached_property
    def spoken(self) -> dict[int, str]:
        return {number: turn.text for number, turn in self.replies.items() if turn.text.strip()}

    @property
    def first_words(self) -> str:
        return next(iter(self.spoken.values()), "")

    @property
    def last_words(self) -> str:
        return next(reversed(self.spoken.values()), "")

    @cached_property
    def edits(self) -> list[Edit]:
        return [edit for turn in self.replies.values() for edit in turn.edits]

    @cached_property
    def stems(self) -> set[str]:
        """The starts of its words and of its files' names, by which exchanges are compared."""
        paths = " ".join([*self.read[:_MOST_PATHS], *(edit.path for edit in self.edits[:_MOST_PATHS])])
        texts = {self.said, self.first_words, self.last_words, paths}
        return {
            term[:_STEM]
            for text in texts
            for term in terms_in(text[:_MOST_COMPARED])
            if len(term) > 2 or not term.isascii()
        }

    @property
    def read(self) -> list[str]:
        return [path for turn in self.replies.values() for path in turn.read]

    @property
    def refused(self) -> list[Edit]:
        """The edits that the user refused or interrupted."""
        return [edit for edit in self.edits if edit.fate != kept.APPLIED]

    def undoes(self, before: "Exchange") -> list[Edit]:
        """What the earlier exchange wrote and this one took out again, where that is much of an edit."""
        removed = {(edit.path, line) for edit in self.edits for line in edit.removed}
        removed -= {(edit.path, line) for edit in self.edits for line in edit.added}
        undone = []
        for edit in before.edits if removed else ():
            telling = [line for line in edit.added if len(line) >= _SHORTEST_TELLING_LINE]
            gone = [line for line in telling if (edit.path, line) in removed]
            if gone and len(gone) >= len(telling) / 4:
                undone.append(Edit(edit.path, gone))
        return undone


def exchanges_of(conversation: Conversation) -> list[Exchange]:
    found: list[Exchange] = []
    for number, turn in enumerate(conversation.turns, 1):
        if found and turn.speaker == kept.AGENT:
            found[-1].replies[number] = turn
        else:
            found.append(Exchange(number, turn))
    return found


def terms_in(text: str) -> set[str]:
    """As `words.terms`, but quick on talk, which uses the same words again and again."""
    return set().union(*map(_terms_of, set(words.names(text))))


_terms_of = lru_cache(maxsize=50_000)(words.terms)
