"""What is wrong with a hook file, where, and how to mend it."""

from dataclasses import dataclass
from typing import Literal

from memhooks.core.redact import scrub

_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class Problem:
    """An `error` means that something written is not in force; a `warning`, that something should be changed."""

    severity: Literal["error", "warning"]
    line: int  # from 1
    code: str  # names the kind of problem, for tools
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.line}: {self.cause}; {self.fix}"


class UnreadableError(Exception):
    """Reading cannot go on past this problem."""

    def __init__(self, line: int, code: str, cause: str, fix: str) -> None:
        super().__init__(cause)
        self.problem = Problem("error", line, code, cause, fix)


def quoted(text: str) -> str:
    """A piece of the file as a message may show it: scrubbed, short and on one line."""
    text = " ".join(scrub(text).split())
    return f"`{text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + '…'}`"
