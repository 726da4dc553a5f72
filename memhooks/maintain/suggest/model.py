"""A lead is what the history hints at; a suggestion is one that held up."""

from dataclasses import dataclass, field

from memhooks.core.words import has_phrase, words
from memhooks.maintain.suggest.topics import is_fix, is_upkeep
from memhooks_adapters.base import Memory

MAX_TITLE = 100


@dataclass(frozen=True)
class Lead:
    kind: str
    questions: list[str]  # ways to ask, the best first
    reason: str
    places: list[str]  # the files or directories whose visitors it would help
    folder: str
    strength: float
    answers: list[Memory]  # one of these must come back
    background: list[Memory] = field(default_factory=list)  # these may, too
    topic: str = ""  # an identifier, which makes an entity; any fix that names it is an answer too

    def is_answered_by(self, memory: Memory) -> bool:
        is_on_topic = has_phrase(words(memory.title), words(self.topic)) and is_fix(memory.text)
        return (is_on_topic and not is_upkeep(memory.title)) or any(memory.id == answer.id for answer in self.answers)


@dataclass(frozen=True)
class Suggestion:
    key: str  # the list of the hook file that it is for
    text: str
    kind: str
    reason: str
    evidence: list[Memory]


def in_quotes(title: str) -> str:
    """Single quotes, since a cue stands in double ones, both in its file and in a pack."""
    return "'" + title.strip(" .").replace('"', "'") + "'"
