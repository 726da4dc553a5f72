"""Pull requests as they are kept, whichever forge they came from: one JSON file each, in the user's data folder."""

import json
import os
from dataclasses import asdict, dataclass, field
from typing import Literal

from pydantic import TypeAdapter

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import write_atomic

VERSION = 1
_ENDING = ".json"

# A contributor has had a commit accepted, by the forge's account.
Role = Literal["member", "collaborator", "contributor", "outsider", "bot"]


@dataclass
class Comment:
    address: str
    author: str
    role: Role
    time: int
    text: str


@dataclass
class Thread:
    """Comments on some code. `code` ends with the `length` lines that they are about, and is empty for a whole file."""

    path: str
    line: int  # where the last of them stood then; 0 if that is not known
    length: int
    code: list[str]
    comments: list[Comment]


@dataclass
class Commit:
    """Its author's time and its subject outlive a rebase."""

    sha: str
    time: int
    subject: str


@dataclass
class PullRequest:
    number: int
    title: str
    state: Literal["open", "merged", "closed"]
    description: Comment  # its address is the pull request's
    updated: int
    revision: str = ""  # changes when the original does
    merged_by: str = ""
    landed_as: str = ""  # the commit that merged or closed it
    commits: list[Commit] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # where it was not merged, and the forge tells
    discussion: list[Comment] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)

    def comments(self) -> list[Comment]:
        return [self.description, *self.discussion, *(one for thread in self.threads for one in thread.comments)]


class LaterVersionError(MemHooksError):
    """The file is from a later release, and so must not be replaced."""


_SHAPE = TypeAdapter(PullRequest)


def files_in(folders: list[str]) -> dict[str, str]:
    """Each kept file's path by its name."""
    paths: dict[str, str] = {}
    for folder in filter(os.path.isdir, folders):
        for name in sorted(os.listdir(folder)):
            if name.endswith(_ENDING):
                paths.setdefault(name, os.path.join(folder, name))
    return paths


def file_name(address: str, number: int) -> str:
    """A fork and its upstream both have a number 1."""
    return f"{number}-{state.digest(address.lower())}{_ENDING}"


def load(path: str) -> PullRequest:
    try:
        with open(path, "rb") as file:
            fields = json.load(file)
        if fields["version"] > VERSION:
            raise LaterVersionError(f"{path} was written by a later release of MemHooks")
        return _SHAPE.validate_python(fields)
    except (OSError, ValueError, TypeError, LookupError):
        raise MemHooksError(f"{path} is damaged") from None


def save(path: str, pull: PullRequest) -> None:
    """The file is replaced whole, so its folder's stamp changes too. Only `store` calls this."""
    text = json.dumps({"version": VERSION, **asdict(pull)}, ensure_ascii=False, separators=(",", ":"))
    write_atomic(path, f"{text}\n".encode(errors="replace"), mode=0o600)
