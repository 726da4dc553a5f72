"""What the user rejected in a file or banned in all, for whoever holds a new edit against it."""

from __future__ import annotations

from memhooks.local.conversations.index import PASSAGES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.source import Sources
    from memhooks_adapters.base import Memory

_MOST = 20


class Rejection:
    """`lines` are those of an edit that was refused, interrupted or undone; none if only words were objected to."""

    __slots__ = ("conversation", "lines", "memory", "time", "words")

    def __init__(self, lines: list[str], words: str, memory: Memory, conversation: str, time: int) -> None:
        self.lines = lines
        self.words = words  # the user's
        self.memory = memory  # the excerpt; its status tells if a later conversation may have amended it
        self.conversation = conversation
        self.time = time


def rejected_in(sources: Sources, path: str) -> list[Rejection]:
    """The newest first. `sources` is open, and `path` is from the root."""
    if not (shelf := sources.by_name["conversations"].shelf):
        return []
    query = """SELECT excerpt, lines, words FROM rejections JOIN excerpts ON id = excerpt
        WHERE path = ? ORDER BY time DESC LIMIT ?"""
    found = shelf.db.execute(query, (path.encode("utf-8", "replace").decode(), _MOST)).fetchall()
    facts = shelf.facts(row for row, _, _ in found)
    return [
        Rejection(lines.splitlines(), words, shelf.memory(row, paths=[path]), facts[row].conversation, facts[row].time)
        for row, lines, words in found
    ]


def banned_names(sources: Sources) -> list[str]:
    shelf = sources.by_name["conversations"].shelf
    return [name for (name,) in shelf.db.execute("SELECT DISTINCT name FROM bans")] if shelf else []


def standing_ban(sources: Sources, name: str) -> Rejection | None:
    """Its last ban, unless the user has since spoken of it or agreed to it. A ban is lifted in countless ways."""
    if not (shelf := sources.by_name["conversations"].shelf):
        return None
    query = """SELECT excerpt, words FROM bans JOIN excerpts ON id = excerpt
        WHERE name = ? COLLATE NOCASE ORDER BY time DESC LIMIT 1"""
    row, words = shelf.db.execute(query, (name,)).fetchone()
    facts = shelf.facts([row])[row]
    query = f"""SELECT 1 FROM excerpts JOIN conversations c ON c.id = conversation
        WHERE time > ?1 AND parent = '' AND excerpts.id IN (
            SELECT rowid / {PASSAGES} FROM talk WHERE talk MATCH ?2
            UNION SELECT rowid / {PASSAGES} FROM words WHERE words MATCH ?2)"""
    spellings = f'title: ("{name}" OR "{name.replace("_", "")}")'
    if shelf.db.execute(query, (facts.time, spellings)).fetchone():
        return None
    return Rejection([], words, shelf.memory(row), facts.conversation, facts.time)
