"""The memories that the user wants no more of. Mutes are personal, and cannot be rebuilt."""

from __future__ import annotations

import os

from memhooks.core import fastjson, state
from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.core.files import make_folders, read_utf8, write_atomic
from memhooks.core.locks import Lock
from memhooks.core.questions import Answer
from memhooks.core.quoting import token
from memhooks.local.records.folders import personal_folders
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence
    from typing import TypeAlias

    from memhooks.core.repo import Repo

    Mute: TypeAlias = dict[str, str]

_VERSION = 1
_KIND = "mutes"
_FIELDS = ("backend", "id", "ref", "date")  # `ref` is the id as it is typed
_MAX_BYTES = 4 << 20
_WAIT_SECONDS = 10


class Mutes:
    """A file that cannot be read mutes nothing, and is named in `faults`."""

    def __init__(self, repo: Repo) -> None:
        self.entries: list[Mute] = []
        self.faults: list[str] = []
        for path in _paths(repo) if os.path.isdir(_root()) else ():
            try:
                self.entries += _read(path)
            except MemHooksError as error:
                self.faults.append(str(error))
        self._names = {(entry["backend"], entry["id"]) for entry in self.entries}

    def has(self, id: str, backend: str = LOCAL) -> bool:
        if not self._names:
            return False
        # A citation spells a server's odd id as a token.
        names = _with_wholes(id) if backend == LOCAL else (id, token(id))
        return any((backend, name) in self._names for name in names)

    def covers(self, memory: Memory) -> bool:
        return self.has(memory.id, memory.backend)

    def left_of(self, answers: Sequence[Answer]) -> Sequence[Answer]:
        """The answers without what is muted, and without a server's copies of a muted commit."""
        if not self._names:
            return answers
        from memhooks.recall.copies import with_originals

        named = [answer if answer.backend == LOCAL else self._left_of(answer) for answer in answers]
        return [*map(self._left_of, with_originals(named))]

    def marked(self, memory: Memory) -> Memory:
        """For somebody who looks it up."""
        if not self.covers(memory):
            return memory
        copy = Memory(**memory.fields())
        copy.status = "; ".join(filter(None, [memory.status, "muted"]))
        return copy

    def _left_of(self, answer: Answer) -> Answer:
        if answer.question.request.kind == "search":
            return answer
        candidates = [candidate for candidate in answer.candidates if not self.covers(candidate.memory)]
        for candidate in candidates:
            candidate.sequels = [sequel for sequel in candidate.sequels if not self.covers(sequel)]
        return answer.with_candidates(candidates)


def add(repo: Repo, mute: Mute) -> None:
    with _lock():
        path = _paths(repo)[0]
        _write(path, [*(entry for entry in _read(path) if entry["ref"] != mute["ref"]), mute])
    _paths(repo)  # now that the folder is there, this ties the project to its name


def drop(repo: Repo, is_meant: Callable[[Mute], bool]) -> list[Mute]:
    """Returns those that were dropped."""
    if not any(map(is_meant, Mutes(repo).entries)):
        return []
    dropped = []
    with _lock():
        for path in _paths(repo):
            entries = _read(path)
            if meant := [*filter(is_meant, entries)]:
                _write(path, [entry for entry in entries if entry not in meant])
                dropped += meant
    return dropped


def is_part_of(id: str, wholes: Collection[str]) -> bool:
    """Whether a local id is one of these, or an excerpt of one."""
    return any(name in wholes for name in _with_wholes(id))


def _with_wholes(id: str) -> tuple[str, ...]:
    """An excerpt belongs to its conversation, and a subagent's also to the parent's."""
    conversation, is_excerpt, _ = id.partition("#")
    return (id, conversation, conversation.rpartition(".")[0] or id) if is_excerpt else (id,)


def _root() -> str:
    return os.path.join(state.user_dir("data"), _KIND)


def _paths(repo: Repo) -> list[str]:
    return [os.path.join(folder, "mutes.json") for folder in personal_folders(repo, _KIND)]


def _lock() -> Lock:
    make_folders(_root(), private=True)
    return Lock(os.path.join(_root(), "lock"), _WAIT_SECONDS)


def _read(path: str) -> list[Mute]:
    try:
        stored = fastjson.loads(read_utf8(path, _MAX_BYTES))
        if stored["version"] != _VERSION:
            raise MemHooksError(f"{path} is from a newer MemHooks; upgrade to read it")
        return [{name: str(entry[name]) for name in _FIELDS} for entry in stored["mutes"]]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise MemHooksError(f"{path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError):
        raise MemHooksError(f"{path} is not a list of mutes; mend or delete it") from None


def _write(path: str, entries: list[Mute]) -> None:
    import json

    write_atomic(path, json.dumps({"version": _VERSION, "mutes": entries}, indent=2).encode() + b"\n", mode=0o600)
