"""OpenCode: one database, in which a message has parts: its words, and its tool calls with their results."""

from collections.abc import Iterator

from memhooks.local.conversations.kept import AGENT, USER
from memhooks.runtimes.payload import list_at, object_at, objects_at, text_at
from memhooks.transcripts import storage
from memhooks.transcripts.reader import Call, Fields, Interruption, Speech, Step, Transcript, answered

_SESSIONS = """
SELECT s.id, directory, count(*), max(s.time_updated, max(p.time_updated)) / 1000.0 AS changed, coalesce(parent_id, '')
FROM session s JOIN part p ON p.session_id = s.id GROUP BY s.id HAVING changed > ?
"""
_PARTS = """
SELECT m.id, m.time_created / 1000, m.data, p.data, s.revert
FROM message m JOIN part p ON p.message_id = m.id JOIN session s ON s.id = m.session_id
WHERE s.id = ? ORDER BY m.time_created, m.id, p.id
"""


def find(since: float, problems: list[str]) -> Iterator[Transcript]:
    for database in (storage.home("XDG_DATA_HOME", ".local", "share") / "opencode").glob("opencode*.db"):
        try:
            yield from (Transcript(database, *row) for row in storage.query(database, _SESSIONS, since))
        except storage.READ_ERRORS as error:
            problems.append(f"{database}: {error}; passed over")


def read(transcript: Transcript) -> Iterator[Step]:
    for name, time, message_data, part_data, revert in storage.query(transcript.path, _PARTS, transcript.id):
        if revert and name == storage.json_object(revert).get("messageID"):  # undone, with all that follows
            return
        message, part = storage.json_object(message_data), storage.json_object(part_data)
        transcript.damaged_rows += not (message and part)
        if part.get("type") == "tool":
            yield from _call(part, time)
        elif part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored")):
            if message.get("role") == "user":
                yield Speech(USER, time, _as_typed(text_at(part, "text")))
            elif not message.get("summary"):
                yield Speech(AGENT, time, text_at(part, "text"))
        if object_at(message, "error").get("name") == "MessageAbortedError":
            yield Interruption()


def _as_typed(text: str) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    is_quoted = text.startswith('"') and text.endswith('"') and " " in text and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"') if is_quoted else text


def _call(part: Fields, time: int) -> Iterator[Step]:
    state = object_at(part, "state")
    call, error = Call(text_at(part, "tool"), object_at(state, "input"), time), text_at(state, "error")
    if "The user rejected permission" in error:
        yield from (call.end("refused"), Speech(USER, time, error.partition("with the following feedback: ")[2]))
    elif error:
        yield call.end("interrupted" if "Tool execution aborted" in error else "failed", error)
    elif state.get("status") == "completed":
        yield call.end("failed" if object_at(state, "metadata").get("exit") else "done", text_at(state, "output"))
        chosen = list_at(object_at(state, "metadata"), "answers") if call.name == "question" else []
        for asked, answers in zip(objects_at(call.arguments, "questions"), chosen, strict=False):
            yield from answered(call.time, text_at(asked, "question"), answers, time)
