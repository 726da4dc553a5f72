"""What an installer puts into a runtime's settings, whether it is there, and what would still keep hooks silent."""

import json
import os
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from memhooks.core import files
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.core.words import unique
from memhooks.install import changes
from memhooks.install.parts import Part
from memhooks.routing.chain import hook_file_in
from memhooks.routing.tree import hook_files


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

    def state(self, repo: Repo) -> Literal["wired", "altered", "absent"]:
        """`altered` is by hand or by another version. Raises MemHooksError if the settings cannot be read."""
        if not changes.to_uninstall(self.hooks, repo):
            return "absent"
        return "altered" if changes.to_install(self.hooks, repo) else "wired"

    def is_present(self, repo: Repo) -> bool:
        try:
            return self.state(repo) != "absent"
        except MemHooksError:
            return False

    def obstacles(self, repo: Repo) -> Iterator[Obstacle]:
        """What in the settings, once they are wired, stops the hooks from running."""
        data = changes.read_settings(self.path, repo) or b""
        found = list(self.inspect(files.decode(data)))
        if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) or (data.startswith(BOM_UTF8) and not self.reads_bom):
            found.append(Obstacle("has a byte order mark, so the runtime cannot read it", "save it as plain UTF-8"))
        for cause, fix in found:
            yield Obstacle(f"{changes.shown(self.path)} {cause}", fix)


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


def is_opted_in(repo: Repo) -> bool:
    enabled = load_settings(repo).enabled
    return bool(active_hook_files(repo)) if enabled is None else enabled


def active_hook_files(repo: Repo) -> list[str]:
    """The root's counts even if git ignores it, as where somebody tries MemHooks without their team."""
    return unique(filter(None, [hook_file_in(repo, ""), *hook_files(repo)]))
