"""A conversation's summary, and its file beside that conversation's.

The file is one JSON object: the format's version, and the parts. Each part stands for a run of turns, and its
`headline` and `summary` tell the conversation up to the end of that run. So one that goes on only needs more parts.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from typing import Any

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import write_atomic
from memhooks.local.conversations import kept
from memhooks.local.conversations.kept import Conversation, DamagedError

VERSION = 1


@dataclass
class Fact:
    text: str
    quote: str  # its evidence, as it stands in the turn
    turn: int  # a place in the conversation, from 1

    def __post_init__(self) -> None:
        _require(str, self.text, self.quote)
        _require(int, self.turn)


@dataclass
class Observation:
    type: str
    title: str
    facts: list[Fact]
    files: list[str]

    def __post_init__(self) -> None:
        _require(str, self.type, self.title, *self.files)


@dataclass
class Part:
    first: int
    last: int
    digest: str  # of those turns, which a rewind or a later import may change
    model: str  # empty if rules wrote it
    headline: str
    summary: str
    observations: list[Observation] = field(default_factory=list)

    def __post_init__(self) -> None:
        _require(str, self.digest, self.model, self.headline, self.summary)
        _require(int, self.first, self.last)
        if not all(
            one.facts and all(self.first <= f.turn <= self.last for f in one.facts) for one in self.observations
        ):
            raise ValueError("an observation cites none of its part's turns")


def digest_of(conversation: Conversation, first: int, last: int) -> str:
    return state.digest(" ".join(map(kept.fingerprint, conversation.turns[first - 1 : last])))


def standing(parts: Iterable[Part], conversation: Conversation) -> list[Part]:
    """The parts up to the first whose turns are no longer those that it was written from."""

    def stands(part: Part) -> bool:
        is_within = 1 <= part.first <= part.last <= len(conversation.turns)
        return is_within and part.digest == digest_of(conversation, part.first, part.last)

    return [*takewhile(stands, parts)]


def load(conversation_path: str) -> list[Part]:
    """Empty if there is no file. MemHooksError if it is from a later release, and DamagedError if it is illegible."""
    path = conversation_path + kept.SUMMARY
    try:
        with open(path, "rb") as file:
            content = json.load(file)
        if content["version"] != VERSION:
            raise MemHooksError(f"{path} was written by a later release of MemHooks")
        return [
            Part(**part | {"observations": [*map(_observation, part["observations"])]}) for part in content["parts"]
        ]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, LookupError):
        raise DamagedError(f"{path} is damaged") from None


def save(conversation_path: str, parts: Sequence[Part]) -> None:
    """For this user alone. Only `store` calls this."""
    content = json.dumps({"version": VERSION, "parts": [*map(asdict, parts)]}, ensure_ascii=False, indent=1)
    write_atomic(conversation_path + kept.SUMMARY, f"{content}\n".encode(errors="replace"), mode=0o600)


def _observation(fields: dict[str, Any]) -> Observation:
    return Observation(facts=[Fact(**fact) for fact in fields.pop("facts")], **fields)


def _require(kind: type, *values: object) -> None:
    """A hook may have to read these files, and cannot wait for pydantic."""
    if not all(isinstance(value, kind) for value in values):
        raise TypeError(f"not all are of type {kind.__name__}")
