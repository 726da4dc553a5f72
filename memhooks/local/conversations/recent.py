"""What a conversation's start is told of earlier conversations, in brief."""

from __future__ import annotations

from memhooks.core import words
from memhooks.core.config import load_settings
from memhooks.core.questions import Candidate
from memhooks.core.quoting import CUT, inline, token
from memhooks.local import database
from memhooks.local.conversations import index
from memhooks.local.conversations.shelf import is_news, origin
from memhooks.local.conversations.source import LIST_ID
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from memhooks.local.conversations.shelf import Shelf
    from memhooks_adapters.base import Request

_RECAPS, _DECISIONS, _LISTED = 2, 2, 10
_LINE_BYTES = 120
_UUID_LENGTH, _SHORT_ID = 36, 8
_SELF_EXPLAINING_WORDS = 5


def candidates(shelf: Shelf, request: Request, is_excluded: Callable[[Memory], bool]) -> Iterator[Candidate]:
    """Of a decision only the user's words: an excerpt's start could show an approach without its rejection."""
    settings = load_settings(shelf.repo)
    has_list = settings.values.get("list_at_start")
    if has_list and (listed := last_ten(shelf, request.conversation, is_excluded)):
        yield Candidate(listed, {"conversation": 1, "recap": 1, "list": 1})
    since, until = database.time_span(request)
    facts = shelf.facts(row for row, _, decides in shelf.between(since, until) if decides >= index.ROUTINE)
    others = [row for row in facts if is_news(facts[row], request)]
    for row in sorted(others, key=lambda row: (-round(facts[row].decides, 1), -facts[row].time))[:_DECISIONS]:
        memory = shelf.memory(row)
        memory.text = f"User: {memory.title.removesuffix(CUT)}{CUT}"
        says_nothing = len(words.words(memory.title)) < _SELF_EXPLAINING_WORDS
        yield Candidate(memory, {"conversation": 1, "decides": facts[row].decides, "says nothing": says_nothing})
    if settings.capture and not has_list:
        for memory in shelf.recaps(since, _RECAPS, request.conversation):
            yield Candidate(memory, {"conversation": 1, "recap": 1})


def last_ten(shelf: Shelf, own: str, is_excluded: Callable[[Memory], bool]) -> Memory | None:
    """The last conversations but `own`, each in one line: a model's headline, or else the first prompt."""
    query = """SELECT name, ended, recap, title FROM conversations c
        LEFT JOIN summaries ON conversation = c.id AND number = 'summary' AND model != ''
        WHERE parent = '' AND (recap != '' OR title != '') ORDER BY ended DESC, c.id DESC"""
    rows = shelf.db.execute(query).fetchall()
    lines = []
    for name, ended, recap, headline in rows:
        gist = inline(headline or recap.partition("\n")[0].removeprefix("Task: "), _LINE_BYTES)
        if name != own and not is_excluded(Memory(f"{name}#summary", gist, **origin("list", ended))):
            # Ids that start with a time, as Codex's do, may share their first characters.
            is_short = len(name) == _UUID_LENGTH and sum(row[0].startswith(name[:_SHORT_ID]) for row in rows) == 1
            id, mark = token(name[:_SHORT_ID] if is_short else name), "[model-written] " if headline else ""
            lines.append(f"{id} {database.day_of(ended)} {mark}{gist}")
        if len(lines) == _LISTED:
            break
    if not lines:
        return None
    return Memory(LIST_ID, "\n".join(lines), **origin("list", rows[0][1]), why="the last conversations, newest first")
