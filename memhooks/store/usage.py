"""A week of what hooks cost and brought, for `stats`. It holds numbers and ids, and no text.

Each day has two files of tab-separated lines, so that a hook only ever appends. One that cannot is no fault.
"""

from __future__ import annotations

import os
import time

from memhooks.core import state
from memhooks.core.config import LOCAL
from memhooks.core.files import make_folders, remove, write_atomic
from memhooks.core.questions import is_commit
from memhooks.core.quoting import token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from memhooks.core.repo import Repo
    from memhooks_adapters.base import Memory

DAYS = 7
# A memory came; it came as a rule or a warning, which is used by being obeyed; and so on.
CAME, BINDS, OPENED, CITED, RAN_OUT = "came", "binds", "opened", "cited", "ran out"
_DAY = 86_400
_COSTS, _ENTRIES = "costs", "entries"
_SHORT_HASH = 7
_SHORTEST_ID = 6  # a shorter one stands in a text by chance


class Entry:
    """`ref` is the id as it is typed. `file` is a digest, since a memory's file is named after its first words."""

    __slots__ = ("backend", "conversation", "file", "id", "ref", "what")

    def __init__(
        self, what: str, conversation: str = "", backend: str = "", id: str = "", ref: str = "", file: str = ""
    ) -> None:
        self.what = what
        self.conversation = conversation
        self.backend = backend
        self.id = id
        self.ref = ref
        self.file = file

    def is_named_in(self, text: str) -> bool:
        if self.backend == LOCAL and self.ref != self.id:  # a commit, whose hash may be cut anywhere
            return self.id[:_SHORT_HASH] in text
        names = {self.id, token(self.id)} if len(self.id) >= _SHORTEST_ID else ()
        return any(not rest[:1].isalnum() for name in names for rest in text.split(name)[1:])


def entry_for(what: str, memory: Memory, conversation: str = "") -> Entry:
    ref = f"{memory.backend}:{memory.id}" if memory.backend != LOCAL else memory.id[: 8 if is_commit(memory) else None]
    return Entry(what, conversation, memory.backend, memory.id, ref, state.digest(memory.source))


def note_cost(repo: Repo, seconds: float, size: int) -> None:
    """One hook's time, and the bytes that it injected."""
    _append(repo, _COSTS, [(str(round(seconds * 1000)), str(size))])


def note(repo: Repo, entries: Iterable[Entry]) -> None:
    rows = [(one.what, one.conversation, one.backend, one.id, one.ref, one.file) for one in entries]
    _append(repo, _ENTRIES, rows)


def note_use(repo: Repo, what: str, is_used: Callable[[Entry], bool]) -> None:
    """Of the memories that came today or yesterday, those that are used now."""
    came = {one.ref: one for one in entries(repo, 1) if one.what in (CAME, BINDS)}
    note(repo, (Entry(what, "", one.backend, one.id, one.ref) for one in came.values() if is_used(one)))


def begin(repo: Repo) -> None:
    """Nothing is counted in a repository before this, so one that is not opted in is left alone."""
    make_folders(_folder(repo), private=True)


def is_kept(repo: Repo) -> bool:
    """Whether any hook has run here."""
    return os.path.isdir(_folder(repo))


def costs(repo: Repo) -> list[tuple[int, int, int]]:
    """Each hook's time since the epoch, milliseconds and bytes."""
    rows = _rows(repo, _COSTS, 2, DAYS)
    return [(int(when), int(spent), int(size)) for when, spent, size in rows if spent.isdecimal() and size.isdecimal()]


def entries(repo: Repo, days: int = DAYS) -> list[Entry]:
    """Oldest first."""
    return [Entry(*row[1:]) for row in _rows(repo, _ENTRIES, len(Entry.__slots__), days)]


def drop(repo: Repo, is_forgotten: Callable[[str], bool]) -> None:
    """Every line on the local memories with these ids."""
    for name in os.listdir(_folder(repo)) if is_kept(repo) else ():
        if name.endswith(_ENTRIES):
            path = os.path.join(_folder(repo), name)
            rows = _read(path, len(Entry.__slots__))
            kept = ["\t".join(row) + "\n" for row in rows if not is_forgotten(Entry(*row[1:]).id)]
            write_atomic(path, "".join(kept).encode(), durable=False, mode=0o600)


def _folder(repo: Repo) -> str:
    return repo.state("usage")


def _append(repo: Repo, kind: str, rows: Sequence[Sequence[str]]) -> None:
    if not rows:
        return
    now = int(time.time())
    lines = ("\t".join([str(now), *(field.replace("\t", " ").replace("\n", " ") for field in row)]) for row in rows)
    path = os.path.join(_folder(repo), f"{now // _DAY}.{kind}")
    try:
        if not os.path.exists(path):
            _begin_day(_folder(repo), now // _DAY)
        with open(path, "ab", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write("".join(f"{line}\n" for line in lines).encode("utf-8", "replace"))
    except OSError:
        pass


def _begin_day(folder: str, today: int) -> None:
    make_folders(folder, private=True)
    for name in os.listdir(folder):
        if (day := name.partition(".")[0]).isdecimal() and int(day) < today - DAYS:
            remove(os.path.join(folder, name))


def _rows(repo: Repo, kind: str, width: int, days: int) -> Iterator[list[str]]:
    now = int(time.time())
    for day in range(now // _DAY - days, now // _DAY + 1):
        for row in _read(os.path.join(_folder(repo), f"{day}.{kind}"), width):
            if int(row[0]) > now - DAYS * _DAY:
                yield row


def _read(path: str, width: int) -> list[list[str]]:
    """Without any line that a full disk cut short."""
    try:
        with open(path, encoding="utf-8", errors="replace", newline="\n") as file:
            rows = [line[:-1].split("\t") for line in file if line.endswith("\n")]
    except OSError:
        return []
    return [row for row in rows if len(row) == width + 1 and row[0].isdecimal()]
