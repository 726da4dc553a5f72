"""What each runtime's installer module provides."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from memhooks.install.parts import Part


class Obstacle(NamedTuple):
    cause: str  # reads on from the name of the settings file
    fix: str


@dataclass
class Wiring:
    hooks: list[Part]
    mcp: Part
    gate: str = ""  # what the user has to do before the runtime will run the hooks
    note: str = ""
    reads_bom: bool = True  # whether the runtime reads UTF-8 settings that open with a byte order mark
    inspect: Callable[[str], Iterable[Obstacle]] = lambda _: ()  # given the text at `path`

    @property
    def path(self) -> Path:
        """The file to name when speaking of this wiring."""
        return self.hooks[0].path


class Installer(Protocol):
    TITLE: str

    def user_folder(self) -> Path:
        """Where the runtime keeps this user's settings."""

    def wiring(self, root: Path | None) -> Wiring:
        """What to put into the project at `root`, or with None into the user's settings."""


def comments_in(text: str) -> Iterator[Obstacle]:
    """For a runtime that reads plain JSON alone."""
    try:
        json.loads(text)
    except ValueError:
        yield Obstacle("has comments, so the runtime ignores the whole file", "take the comments out")


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()
