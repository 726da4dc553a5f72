"""A kept conversation: what it holds, and its file in the user's data folder.

The file is JSON Lines. The first line describes the conversation and has the format's version; each other is a turn.
It cannot be rebuilt once the agent has deleted its transcript, so a change of format needs a migration.
"""

from __future__ import annotations

import os

from memhooks.core import fastjson, state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import make_folders, write_atomic
from memhooks.core.locks import Lock
from memhooks.local.records.folders import journal_folders, personal_folders

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from memhooks.core.repo import Repo

VERSION = 1
# Who spoke. In a subagent's conversation there is no user: its task comes from the parent agent.
USER, AGENT, PARENT = "user", "agent", "parent"
# What became of an edit. One that failed by itself, such as on text that was not there, is not kept.
APPLIED, REFUSED, INTERRUPTED = "", "refused", "interrupted"
# Folders beside the files: checksums of forgotten conversations, and what hooks have noted but not yet kept.
FORGOTTEN, NOTED = "forgotten", "noted"
SUMMARY = ".summary"  # what the name of a conversation's file gains for its summary's
_ENDING, _JOURNAL_ENDING = ".jsonl", ".md"
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)


class DamagedError(MemHooksError):
    """A kept file that no release could read."""


class _Plain:
    """What dataclasses would give, which are too slow for a hook to import."""

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{key}={value!r}' for key, value in vars(self).items() if value)})"


class Edit(_Plain):
    """What one tool call did to one file. Lines are in order, without their indentation, and never blank."""

    def __init__(self, path: str, added: Iterable[str] = (), removed: Iterable[str] = (), fate: str = APPLIED) -> None:
        self.path = path  # from the root, with forward slashes
        self.added = list(added)
        self.removed = list(removed)
        self.fate = fate


class Run(_Plain):
    """A shell command that failed, or the first passing run, word for word, of one that had failed."""

    def __init__(self, command: str, failure: str = "") -> None:
        self.command = command
        self.failure = failure  # a few telling lines of its output; empty if it passed


class Turn(_Plain):
    """One message. An agent's also has what its tools did until it spoke again: reads, then edits, then runs."""

    def __init__(
        self,
        speaker: str,
        time: int,
        text: str = "",
        *,
        read: Iterable[str] = (),
        edits: Iterable[Edit] = (),
        runs: Iterable[Run] = (),
        interrupts: bool = False,
    ) -> None:
        self.speaker = speaker
        self.time = time  # seconds since 1970
        self.text = text  # empty where the agent only used tools
        self.read = list(read)  # paths from the root
        self.edits = list(edits)
        self.runs = list(runs)
        self.interrupts = interrupts  # the user stopped the agent, refused a tool call or spoke while it worked


class Conversation(_Plain):
    def __init__(
        self,
        runtime: str,
        id: str,
        turns: Iterable[Turn] = (),
        *,
        started: int = 0,
        branch: str = "",
        parent: str = "",
        alias: str = "",
        from_hooks: bool = False,
    ) -> None:
        self.runtime = runtime
        self.id = id  # the runtime's own; a subagent's is its parent's, a dot, and its own
        self.turns = list(turns)
        self.started = started
        self.branch = branch  # the git branch that it ended on, where the runtime tells
        self.parent = parent  # for a subagent, the id of the conversation that started it
        self.alias = alias  # the id that it had as a journal, by which it still opens
        self.from_hooks = from_hooks  # no transcript was read: it has only prompts, edited files and closing messages


def folders(repo: Repo) -> list[str]:
    """New files go in the first. Files are replaced whole, so a folder's stamp changes whenever one of them does."""
    return personal_folders(repo, "conversations")


def stamps(repo: Repo) -> dict[str, tuple[int, int, int, int] | None]:
    """The file of each kept conversation of this project, with its stamp."""
    paths: dict[str, str] = {}
    for path in files_in([*folders(repo), *journal_folders(repo)]):
        paths.setdefault(os.path.basename(path), path)
    return {path: state.stamp(path) for path in paths.values()}


def with_summaries(files: dict[str, Any]) -> dict[str, Any]:
    """Those `stamps`, each with that of the conversation's summary after it, if it has one."""
    return {path: stamp and (*stamp, *(state.stamp(path + SUMMARY) or ())) for path, stamp in files.items()}


def files_in(places: list[str]) -> list[str]:
    names = ((folder, name) for folder in filter(os.path.isdir, places) for name in sorted(os.listdir(folder)))
    return [os.path.join(folder, name) for folder, name in names if name.endswith((_ENDING, _JOURNAL_ENDING))]


def digest_of(runtime: str, id: str) -> str:
    """Stands for a conversation and tells nothing of it."""
    return state.digest(f"{runtime} {id}")


def alias_of(runtime: str, id: str) -> str:
    return "j" + digest_of(runtime, id)[:7]


def is_forgotten(repo: Repo, runtime: str, id: str) -> bool:
    names = (digest_of(runtime, id), alias_of(runtime, id))
    return any(os.path.exists(os.path.join(folder, FORGOTTEN, name)) for folder in folders(repo) for name in names)


def fingerprint(turn: Turn) -> str:
    """Tells a copy of the turn in another conversation."""
    return state.digest(f"{turn.time} {turn.speaker} {turn.text}")


def lock(repo: Repo, wait: float = 30) -> Lock:
    """Held while a file changes. It is in the folder, which all clones share."""
    make_folders(folder := folders(repo)[0], private=True)
    return Lock(os.path.join(folder, ".lock"), wait)


def file_name(runtime: str, id: str) -> str:
    """A transcript can claim any id, so one that is unfit for a file's name is replaced."""
    is_fit = len(id) < 120 and id.isascii() and all(c.isalnum() or c in "-_." for c in id)
    return f"{runtime}-{id if is_fit else state.digest(id)}{_ENDING}"


def path_of(repo: Repo, runtime: str, id: str) -> str:
    """Where the conversation is, which can be under an earlier name of the project, or else where it would go."""
    paths = [os.path.join(folder, file_name(runtime, id)) for folder in folders(repo)]
    return next(filter(os.path.exists, paths), paths[0])


def load(path: str, *, with_turns: bool = True, strict: bool = False) -> Conversation:
    """MemHooksError if the file is illegible or from a later release; OSError if it cannot be read.

    Damaged lines are passed over, unless `strict`: the transcript may be gone, and the rest is all that is left.
    """
    try:
        if path.endswith(_JOURNAL_ENDING):
            from memhooks.local.conversations import journals

            return journals.load(path)
        with open(path, "rb") as file:
            try:
                head = fastjson.loads(file.readline().decode())
                if head.pop("version") != VERSION:
                    raise MemHooksError(f"{path} was written by a later release of MemHooks")
                conversation = Conversation(**head)
            except _DAMAGE:
                if strict:
                    raise
                file.seek(0)
                return _headless(path, _turns(file, strict=False))
            conversation.turns = _turns(file, strict=strict) if with_turns else []
            return conversation
    except _DAMAGE:
        raise DamagedError(f"{path} is damaged") from None


def save(repo: Repo, conversation: Conversation) -> str:
    """Write the conversation as it is, for this user alone, and return its path. Only `store` calls this."""
    import json

    def filled(value: _Plain) -> dict[str, Any]:
        return {key: item for key, item in vars(value).items() if key != "turns" and (item or key == "time")}

    encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=filled).encode
    lines = map(encode, ({"version": VERSION, **filled(conversation)}, *conversation.turns))
    path = path_of(repo, conversation.runtime, conversation.id)
    # "replace" is for a lone surrogate, which JSON can hold and UTF-8 cannot.
    write_atomic(path, "".join(f"{line}\n" for line in lines).encode(errors="replace"), mode=0o600)
    return path


def _headless(path: str, turns: list[Turn]) -> Conversation:
    """The file's name tells whose turns they are. ValueError if it does not, and IndexError if there are none."""
    folder, name = os.path.split(path)
    runtime, id = name.removesuffix(_ENDING).split("-", 1)
    if os.path.basename(folder) == NOTED:
        raise ValueError("only a hook's notes")
    parent = id.rpartition(".")[0]
    alias = "" if parent else alias_of(runtime, id)
    return Conversation(runtime, id, turns, started=turns[0].time, parent=parent, alias=alias)


def _turns(lines: Iterable[bytes], *, strict: bool) -> list[Turn]:
    turns = []
    for line in lines:
        try:
            turns.append(_turn(line.decode()))
        except _DAMAGE:
            if strict:
                raise
    return turns


def _turn(line: str) -> Turn:
    fields = fastjson.loads(line)
    if not (isinstance(fields["time"], int) and isinstance(fields.get("text", ""), str)):
        raise TypeError("not a turn")
    edits, runs = fields.pop("edits", ()), fields.pop("runs", ())
    return Turn(edits=(Edit(**edit) for edit in edits), runs=(Run(**run) for run in runs), **fields)
