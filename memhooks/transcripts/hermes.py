"""Hermes: one database. A compaction retires every message, and writes a summary and the last few anew."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from memhooks.local.conversations.kept import AGENT, USER
from memhooks.runtimes.payload import object_at, objects_at, text_at
from memhooks.transcripts import storage
from memhooks.transcripts.reader import Call, Interruption, Speech, Step, Transcript, answered

_SESSIONS = """
SELECT s.id, coalesce(s.cwd, parent.cwd), sum(m.active + 1), max(m.timestamp) AS changed,
    CASE WHEN s.source = 'subagent' THEN coalesce(parent.id, '') ELSE '' END, coalesce(s.git_branch, '')
FROM sessions s JOIN messages m ON m.session_id = s.id LEFT JOIN sessions parent ON parent.id = s.parent_session_id
WHERE coalesce(s.cwd, parent.cwd, '') != '' GROUP BY s.id HAVING changed > ?
"""
_MESSAGES = "SELECT * FROM messages WHERE session_id = ? AND (active OR compacted) ORDER BY id"
_IN_PARTS = "\0json:"
_SUMMARY = ("[CONTEXT ", "[PRIOR CONTEXT")  # it can stand in either speaker's name
_STEERING = "[OUT-OF-BAND USER MESSAGE"
# Hermes's words, in the place of the user's answer.
_NO_ANSWER = ("The user did not provide a response", "[user did not respond", "[oneshot mode", "[clarify prompt could")


def find(since: float, problems: list[str]) -> Iterator[Transcript]:
    home = storage.home("HERMES_HOME", ".hermes")
    if sys.platform == "win32" and "HERMES_HOME" not in os.environ:
        home = Path(os.environ.get("LOCALAPPDATA", ""), "hermes")
    for database in (*home.glob("state.db"), *home.glob("profiles/*/state.db")):
        try:
            yield from (Transcript(database, *row) for row in storage.query(database, _SESSIONS, since))
        except storage.READ_ERRORS as error:
            problems.append(f"{database}: {error}; passed over")


def read(transcript: Transcript) -> list[Step]:
    steps: list[Step] = []
    calls: dict[str, Call] = {}
    said: set[tuple[float, str]] = set()  # a copy keeps its time
    for row in storage.query(transcript.path, _MESSAGES, transcript.id):
        role, text, time = row["role"], _text(str(row["content"] or "")).strip(), int(row["timestamp"])
        if role == "tool":
            if (call := calls.get(row["tool_call_id"])) and call.outcome == "unknown":
                steps += _settle(call, text, time)
        elif role == "assistant" and text.startswith("Operation interrupted"):
            steps.append(Interruption())
        elif role in ("user", "assistant") and not text.startswith(_SUMMARY) and (row["timestamp"], text) not in said:
            steps.append(Speech(USER if role == "user" else AGENT, time, text))
            said.add((row["timestamp"], text))
        for made in objects_at(storage.json_object(f'{{"calls": {row["tool_calls"] or "[]"}}}'), "calls"):
            function = object_at(made, "function")
            if (name := text_at(made, "id")) not in calls:
                calls[name] = Call(text_at(function, "name"), storage.json_object(function.get("arguments")), time)
                steps.append(calls[name])
    return steps


def _text(content: str) -> str:
    if not content.startswith(_IN_PARTS):
        return content
    return storage.prose(storage.json_object(f'{{"content": {content.removeprefix(_IN_PARTS)}}}'))


def _settle(call: Call, text: str, time: int) -> Iterator[Step]:
    """What the user typed meanwhile follows the result, as can a warning of Hermes's own."""
    result = storage.json_object(text.partition("\n")[0]) or storage.json_object(text)
    if "User denied" in text_at(result, "error"):
        call.end("refused")
    elif text.startswith("[Tool execution cancelled") or result.get("exit_code") == 130:
        call.end("interrupted")
    else:
        has_failed = result.get("error") or result.get("exit_code")
        call.end("failed" if has_failed else "done", text_at(result, "output", "error"))
    if "path" in call.arguments:  # it may be relative to an earlier `cd`
        call.arguments["path"] = text_at(result, "resolved_path") or call.arguments["path"]
    if call.name == "clarify" and not text_at(result, "user_response").startswith(_NO_ANSWER):
        yield from answered(call.time, text_at(result, "question"), result.get("user_response"), time)
    if steering := text.partition(f"\n{_STEERING}")[2]:
        yield Speech(USER, time, steering.partition("]")[2].partition("[/OUT-OF-BAND")[0], interrupts=True)
