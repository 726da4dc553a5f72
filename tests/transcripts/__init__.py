"""Transcripts written row by row, in the shapes that the real clients write (see tests/real/clients)."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path

from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.store.importer import Importer
from memhooks.transcripts.reader import READERS

START = 1_780_000_000


def stamp(second):
    return datetime.fromtimestamp(START + second, UTC).isoformat().replace("+00:00", "Z")


def write_rows(name, rows):
    path = Path(os.environ["HOME"]) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    return path


def imported(project, **options):
    """Every kept conversation by its id, and the problems that were named."""
    importer = Importer(repo := find_repo(str(project.root)), **options)
    importer.keep(importer.find(READERS))
    return {one.id: one for one in map(kept.load, kept.stamps(repo))}, importer.problems


def only(project):
    conversations, problems = imported(project)
    assert not problems
    [conversation] = conversations.values()
    return conversation


def spoken(conversation):
    """A `!` marks words with which the user broke in."""
    return [f"{turn.speaker}{'!' * turn.interrupts}: {turn.text}" for turn in conversation.turns if turn.text]


def edits(conversation):
    return [edit for turn in conversation.turns for edit in turn.edits]


def runs(conversation):
    return [run for turn in conversation.turns for run in turn.runs]


class Claude:
    """One of Claude Code's transcripts. Each method adds rows after the last, and returns the transcript."""

    def __init__(self, cwd, id="talk", start=0):
        self.cwd, self.id, self.start, self.rows, self.last = str(cwd), id, start, [], None

    def row(self, type, **fields):
        name = f"{self.id}-{len(self.rows)}"
        common = {"uuid": name, "parentUuid": self.last, "cwd": self.cwd, "sessionId": self.id, "gitBranch": "main"}
        self.rows.append({**common, "type": type, "timestamp": stamp(self.start + len(self.rows)), **fields})
        self.last = name
        return self

    def user(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def agent(self, text, **fields):
        return self.row("assistant", message={"id": "one", "content": [{"type": "text", "text": text}]}, **fields)

    def call(self, name, result="ok", *, is_error=False, **given):
        id = f"call-{len(self.rows)}"
        self.row("assistant", message={"content": [{"type": "tool_use", "id": id, "name": name, "input": given}]})
        block = {"type": "tool_result", "tool_use_id": id, "content": result, "is_error": is_error}
        return self if result is None else self.user([block])

    def queue(self, operation, content=None):
        row = {"type": "queue-operation", "operation": operation, "content": content}
        self.rows.append({**row, "timestamp": stamp(self.start + len(self.rows))})
        return self

    def save(self, name=None):
        return write_rows(f".claude/projects/{name or f'-any-name/{self.id}'}.jsonl", self.rows)
