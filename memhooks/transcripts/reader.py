"""What a reader of transcripts is, what it gives, and the table of readers.

To add an agent, write a module that fits `Reader` and give it a row in `READERS`.
"""

import importlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, TypeAlias, cast

from memhooks.local.conversations.kept import AGENT, USER

Fields: TypeAlias = dict[str, Any]  # a JSON object, of which nothing can be assumed

READERS = {
    "claude": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "opencode": "OpenCode",
    "hermes": "Hermes",
    "copilot": "GitHub Copilot CLI",
}
HOST = "host"  # a speaker whose words are never kept: the agent's own program


@dataclass
class Transcript:
    """Where one agent's side of one conversation lies."""

    path: Path
    id: str  # the runtime's own
    cwd: str  # where the conversation began
    size: int  # in bytes or rows
    changed: float  # seconds since 1970
    parent: str = ""  # for a subagent, the id of the conversation that started it
    branch: str = ""
    resumed_in: str = ""  # where it last was, if the folder that it began in is gone
    damaged_rows: int = 0
    is_blank: bool = False  # if it names no folder, that is as it should be

    @property
    def kept_id(self) -> str:
        return f"{self.parent}.{self.id}" if self.parent else self.id


@dataclass
class Speech:
    speaker: str
    time: int
    text: str
    interrupts: bool = False


Outcome: TypeAlias = Literal["unknown", "done", "failed", "refused", "interrupted"]


@dataclass
class Call:
    """A tool call, with its name and arguments as the agent gave them."""

    name: str
    arguments: Fields
    time: int
    cwd: str = ""  # where it differs from the transcript's
    outcome: Outcome = "unknown"
    output: str = ""  # only if it failed

    def end(self, outcome: Outcome, output: str = "") -> "Call":
        self.outcome, self.output = outcome, output if outcome == "failed" else ""
        return self


class Interruption:
    """The user stopped the agent."""


Step: TypeAlias = Speech | Call | Interruption


def answered(asked: int, question: str, answers: object, time: int) -> list[Step]:
    """What the agent asked through a tool, and what the user chose or typed: one answer or a list, or none."""
    answer = "\n".join(str(one) for one in (answers if isinstance(answers, list) else [answers]) if one)
    return [Speech(AGENT, asked, question), Speech(USER, time, answer)] if answer else []


class Reader(Protocol):
    def find(self, since: float, problems: list[str]) -> Iterable[Transcript]:
        """Those of every project that changed after `since`. It reads no more of each than it takes to place it."""

    def read(self, transcript: Transcript) -> Iterable[Step]:
        """What happened, in order, without what the user took back."""


def reader_for(runtime: str) -> Reader:
    return cast(Reader, importlib.import_module(f"memhooks.transcripts.{runtime}"))
