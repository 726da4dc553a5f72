"""The Markdown journals that `capture` wrote in earlier releases, read as conversations. They are never rewritten."""

import os
from datetime import UTC, datetime

from memhooks.local.conversations.kept import AGENT, USER, Conversation, Edit, Turn
from memhooks.local.records.reader import read_record

RUNTIME = "journal"


def load(path: str) -> Conversation:
    record, time = read_record(path), int(os.stat(path).st_mtime)
    if record.date and record.date != datetime.fromtimestamp(time, UTC).date().isoformat():  # the file was copied
        time = int(datetime.fromisoformat(record.date).replace(tzinfo=UTC).timestamp())
    turns = []
    for line in record.text.split("\n"):
        match line.partition(": "):
            case "- Asked", _, text:
                turns.append(Turn(USER, time, text))
            case "- Replied", _, text:
                turns.append(Turn(AGENT, time, text))
            case "- Edited", _, name:
                turns.append(Turn(AGENT, time, edits=[Edit(name)]))
            case label, _, _ if label.strip() not in ("", "Task", "Files", "Outcome"):  # its owner added this
                turns.append(Turn(USER, time, line))
    name = record.id or os.path.basename(path).removesuffix(".md")
    return Conversation(RUNTIME, name, turns, started=time, alias=name, from_hooks=True)
