"""Reading the index: its rows as memories."""

from __future__ import annotations

import marshal
import os

from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.core.questions import CONVERSATION
from memhooks.core.quoting import inline, token
from memhooks.local import database
from memhooks.local.conversations import validity
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable
    from sqlite3 import Connection
    from typing import Any

    from memhooks.core.repo import Repo
    from memhooks_adapters.base import Request

_HOOK_GIT_SECONDS = 0.15
_SHORTEST_PREFIX = 8
_MOST_SEQUELS = 2


class Facts:
    """What is known of an excerpt without reading it."""

    __slots__ = ("conversation", "decides", "id", "length", "time")

    def __init__(self, name: str, parent: str, number: str, time: int, decides: float, length: int) -> None:
        self.id = f"{name}#{number}"
        self.conversation = parent or name
        self.time = time
        self.decides = decides
        self.length = length


def is_news(facts: Facts, request: Request) -> bool:
    """An agent still has its own conversation before it, but for what a compaction took."""
    return facts.conversation != request.conversation or facts.time <= request.forgotten


class _Excerpt(Memory):
    """Its status takes files and git to find out, so that waits until somebody is going to read it."""

    find_status: Callable[[], str] | None = None

    @property
    def status(self) -> str:
        if self.find_status:
            self._status, self.find_status = self.find_status(), None
        return self._status

    @status.setter
    def status(self, value: str) -> None:
        self._status = value


class Shelf:
    def __init__(self, repo: Repo, db: Connection, folder: str, *, unasked: bool, by_meaning: bool) -> None:
        self.repo = repo
        self.db = db
        self._folder = folder
        self._by_meaning = by_meaning
        self._seconds = _HOOK_GIT_SECONDS if unasked else None

    def facts(self, rows: Iterable[int]) -> dict[int, Facts]:
        query = f"""SELECT e.id, name, parent, number, time, decides, length
            FROM excerpts e JOIN conversations c ON c.id = conversation WHERE e.id IN {database.id_list(rows)}"""
        return {row: Facts(*fields) for row, *fields in self.db.execute(query)}

    def bound(self, kind: str, names: Collection[str]) -> list[tuple[int, str, float]]:
        """The excerpts that are tied to any of the names, each with that name and the tie's weight."""
        storable = [name.encode("utf-8", "replace").decode() for name in names][:900]
        query = f"SELECT excerpt, name, weight FROM bonds WHERE kind = ? AND name IN ({','.join('?' * len(storable))})"
        return self.db.execute(query, (kind, *storable)).fetchall() if storable else []

    def corrections(self, least: float = 0) -> dict[str, list[int]]:
        """For each file, the excerpts that correct the agent in it at least so firmly."""
        found: dict[str, list[int]] = {}
        query = "SELECT name, excerpt FROM bonds WHERE kind = 'correction' AND weight >= ?"
        for path, row in self.db.execute(query, (least,)):
            found.setdefault(path, []).append(row)
        return found

    def within(self, paths: Iterable[str]) -> set[int]:
        """The excerpts about these files, or about any file in these folders."""
        query = """SELECT excerpt FROM bonds
            WHERE kind IN ('path', 'edit', 'name', 'governs') AND (name = ? OR name BETWEEN ? AND ?)"""
        storable = (path.encode("utf-8", "replace").decode() for path in paths)
        return {row for path in storable for (row,) in self.db.execute(query, (path, f"{path}/", f"{path}0"))}

    def in_folder(self, folder: str, most: int) -> set[int]:
        """The excerpts that decide with a file of this very folder in play; empty if there are more than `most`."""
        query = """SELECT DISTINCT excerpt FROM bonds JOIN excerpts ON id = excerpt
            WHERE kind = 'path' AND decides >= 0.5 AND name BETWEEN ?1 || '/' AND ?1 || '0'
            AND NOT instr(substr(name, length(?1) + 2), '/') LIMIT ?2"""
        rows = {row for (row,) in self.db.execute(query, (folder.encode("utf-8", "replace").decode(), most + 1))}
        return rows if len(rows) <= most else set()

    def placed_on(self, path: str) -> dict[int, float]:
        """The decisions that are close to the file in meaning, each with the file's lead; see `placing.py`."""
        query = "SELECT excerpt, lead FROM placings JOIN subjects ON mark = subject WHERE tree = ? AND path = ?"
        is_known = self._by_meaning and path.isprintable()
        return dict(self.db.execute(query, (os.fsencode(self.repo.root), path))) if is_known else {}

    def theme(self, row: int) -> dict[str, float]:
        stored = self.db.execute("SELECT theme FROM texts WHERE excerpt = ?", (row,)).fetchone()[0]
        return dict(marshal.loads(stored))

    def of_conversation(self, name: str) -> list[int]:
        query = "SELECT e.id FROM conversations c JOIN excerpts e ON c.id = conversation WHERE name = ?"
        return [row for (row,) in self.db.execute(query, (name.encode("utf-8", "replace").decode(),))]

    def between(self, since: float, until: float, *, oldest_first: bool = False) -> list[tuple[int, int, float]]:
        """Rows with their times, and how far each decides."""
        order = "ASC" if oldest_first else "DESC"
        query = f"""SELECT id, time, decides FROM excerpts WHERE time BETWEEN ? AND ? AND number NOT LIKE '%f'
            ORDER BY time {order}, id {order}"""
        return self.db.execute(query, (since, until)).fetchall()

    def kin(self, row: int) -> list[int]:
        """The excerpts of other conversations on the same subject: later ones first, then the most alike."""
        query = """SELECT later, 0, likeness FROM sequels WHERE excerpt = ?1
            UNION ALL SELECT excerpt, 1, likeness FROM sequels WHERE later = ?1 ORDER BY 2, 3 DESC LIMIT ?2"""
        return [other for other, *_ in self.db.execute(query, (row, _MOST_SEQUELS))]

    def last_word(self, row: int) -> int:
        """An amendment may be amended in turn. This is the end of that line, which may be the row itself."""
        while later := self._amendment(row):
            row = later[0]
        return row

    def _amendment(self, row: int) -> list[int]:
        query = "SELECT later FROM sequels WHERE excerpt = ? ORDER BY likeness DESC LIMIT 1"
        return [later for (later,) in self.db.execute(query, (row,))]

    def memory(
        self, row: int, score: float | None = None, why: str = "", paths: Collection[str] = (), newer: int = 0
    ) -> Memory:
        """Where it wrote in any of `paths`, its status speaks of those alone. `newer` is a row that may amend it."""
        query = """SELECT name, runtime, number, time, gist, paths, written, text
            FROM excerpts e JOIN texts ON excerpt = e.id JOIN conversations c ON c.id = conversation WHERE e.id = ?"""
        name, runtime, number, time, gist, own_paths, written, text = self.db.execute(query, (row,)).fetchone()
        memory = _Excerpt(f"{name}#{number}", text, **origin(runtime, time), score=score, why=why, title=gist)
        memory.paths = tuple(own_paths.splitlines())
        rows = [newer] if newer else self._amendment(row)
        later = [
            f"older; the newer {token(one.id)} of {database.day_of(one.time)} may amend it"
            for one in self.facts(rows).values()
        ]

        def status() -> str:
            lines = marshal.loads(written)
            lines = {path: lines[path] for path in lines if path in paths} or lines
            return "; ".join(
                filter(None, [*later, validity.status_of(self.repo, lines, time, self._folder, self._seconds)])
            )

        memory.find_status = status
        return memory

    def recaps(self, since: float, count: int, own: str) -> list[Memory]:
        """The last conversations but `own`, each in three lines."""
        query = """SELECT name, runtime, ended, recap FROM conversations
            WHERE ended >= ? AND parent = '' AND recap != '' ORDER BY ended DESC, id DESC LIMIT ?"""
        rows = self.db.execute(query, (since, count + 1))
        return [Memory(name, recap, **origin(runtime, time)) for name, runtime, time, recap in rows if name != own][
            :count
        ]

    def has_summaries(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM summaries LIMIT 1").fetchall())

    def named(self, id: str) -> Memory | None:
        """An excerpt, some turns, a summary, or with no `#` a whole conversation. The start of its id will do."""
        name, has_number, number = id.encode("utf-8", "replace").decode().partition("#")
        query = """SELECT id, file FROM conversations WHERE ?1 != '' AND (?1 IN (name, alias)
            OR (length(?1) >= ?2 AND parent = '' AND substr(name, 1, length(?1)) = ?1)) ORDER BY name != ?1"""
        found = self.db.execute(query, (name, _SHORTEST_PREFIX)).fetchall()
        if not found:
            return None
        if not has_number or number.startswith("t"):
            return _whole(os.fsdecode(found[0][1]), number)
        if number.startswith(("s", "o")):
            from memhooks.local.conversations.summaries import search

            return search.named(self, found[0][0], number)
        query = "SELECT id FROM excerpts WHERE conversation = ? AND number = ?"
        return next((self.memory(row) for (row,) in self.db.execute(query, (found[0][0], number))), None)


def _whole(file: str, listed: str) -> Memory | None:
    """The turns that are `listed`, as in `t3,7-9`, or else all; uncut."""
    from memhooks.core.words import unique
    from memhooks.local.conversations import kept, quotes
    from memhooks.local.conversations.summaries.turns import numbers_in

    try:
        conversation = kept.load(file)
    except (OSError, MemHooksError):
        return None
    count = len(conversation.turns)
    if not (numbers := numbers_in(listed or f"t1-{count}", count)) and listed:
        return None
    turns = [conversation.turns[number - 1] for number in numbers]
    time = (not listed and conversation.started) or (turns[0].time if turns else 0)
    title = inline(next((turn.text for turn in turns if turn.text), ""))
    id = f"{conversation.id}#{listed}" if listed else conversation.id
    memory = Memory(id, quotes.whole(conversation, numbers), **origin(conversation.runtime, time), title=title)
    memory.paths = tuple(unique(edit.path for turn in turns for edit in turn.edits))
    return memory


def origin(runtime: str, time: int) -> dict[str, Any]:
    """A source under `personal/` keeps a memory out of files that may be committed."""
    return {"backend": LOCAL, "type": CONVERSATION, "source": f"personal/{runtime}", "date": database.day_of(time)}
