"""A summary's rows in the index of conversations: one for itself, and one for each observation."""

from sqlite3 import Connection

from memhooks.core import words
from memhooks.core.errors import MemHooksError
from memhooks.core.quoting import token
from memhooks.core.redact import printable
from memhooks.local.conversations.kept import Conversation
from memhooks.local.conversations.summaries import kept, turns
from memhooks.local.conversations.summaries.kept import Observation, Part


def parts_of(path: str, conversation: Conversation) -> list[Part]:
    try:
        return kept.standing(kept.load(path), conversation)
    except (OSError, MemHooksError):  # `doctor` names it
        return []


def add(db: Connection, owner: int, conversation: Conversation, parts: list[Part]) -> None:
    """Call it once the conversation's excerpts are in."""
    observed = [(part, observation) for part in parts for observation in part.observations]
    for number, (part, observation) in enumerate(observed, 1):
        _add_observation(db, owner, conversation, f"o{number}", part.model, observation)
    if not parts:
        return
    last, name = parts[-1], conversation.id
    writers = ", ".join(words.unique(token(part.model) for part in parts))
    origin = f"Model-written by {writers}" if last.model else "Put together by rule"
    lines = [last.headline, last.summary] if last.model else [last.summary]
    lines += [f"- {name}#o{number} {one.type}: {one.title}" for number, (_, one) in enumerate(observed, 1)]
    lines.append(f"{origin} from turns 1 to {last.last} of {len(conversation.turns)}: {name}#t1-{last.last}")
    fields = {
        "number": "summary",
        "model": last.model,
        "title": last.headline,
        "time": conversation.turns[last.last - 1].time,
        "paths": "\n".join(words.unique(path for _, one in observed for path in one.files)),
        "text": printable("\n".join(lines)),
    }
    _insert(db, owner, fields, last.summary)


def _add_observation(
    db: Connection, owner: int, conversation: Conversation, number: str, model: str, observation: Observation
) -> None:
    name, verbatim = turns.cited(conversation, observation.facts)
    lines = [f"{observation.type}: {observation.title}"]
    for fact in observation.facts:
        lines += [f"- {fact.text}", f'  turn {fact.turn}: "{" ".join(fact.quote.split())}"']
    lines.append(f"Model-written by {token(model)} from {conversation.id}#{name}")
    fields = {
        "number": number,
        "model": model,
        "title": lines[0],
        "time": conversation.turns[observation.facts[0].turn - 1].time,
        "paths": "\n".join(observation.files),
        "text": printable("\n".join(lines)),
        "kind": observation.type,
        "turns": name,
        "verbatim": printable(verbatim),
        "excerpt": _excerpt_with(db, owner, observation),
    }
    _insert(db, owner, fields, "\n".join(fact.text for fact in observation.facts))


def _excerpt_with(db: Connection, owner: int, observation: Observation) -> int | None:
    """One that holds all the evidence is better than the bare turns: it has the rest of the decision, and a status."""
    query = "SELECT id, text FROM excerpts JOIN texts ON excerpt = id WHERE conversation = ? ORDER BY decides DESC"
    rows = db.execute(query, (owner,)).fetchall()
    return next((row for row, text in rows if all(fact.quote in text for fact in observation.facts)), None)


def _insert(db: Connection, owner: int, fields: dict[str, object], body: str) -> None:
    query = f"INSERT INTO summaries(conversation, {', '.join(fields)}) VALUES (?{', ?' * len(fields)})"
    row = db.execute(query, (owner, *fields.values())).lastrowid
    searchable = (" ".join(words.terms(text)) for text in (str(fields["title"]), body))
    db.execute("INSERT INTO observed(rowid, title, body) VALUES (?, ?, ?)", (row, *searchable))
