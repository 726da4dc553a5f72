"""Gemini CLI: a file for each conversation, in which a message is written again whenever it changes.

The rows that patch or replace messages are left unread: they shorten the model's context, and not what was said.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from memhooks.local.conversations.kept import AGENT, USER
from memhooks.runtimes.payload import object_at, objects_at, text_at
from memhooks.transcripts import storage
from memhooks.transcripts.reader import Call, Fields, Interruption, Speech, Step, Transcript, answered

_FAILURE = re.compile(r"Output: (.*)\nExit Code: [1-9]", re.S)
_PLAN_REJECTED = re.compile(r"Plan rejected\. User feedback: (.*)\n\nThe plan is stored at", re.S)
# The host puts these in the model's mouth, so that the two sides still take turns.
_FILLERS = (
    "Got it. Thanks for the additional context!",
    "[The previous response was interrupted before it completed.]",
    "Binary content received. Proceeding with analysis.",
)


def find(since: float, problems: list[str]) -> Iterator[Transcript]:
    home = storage.home("GEMINI_CLI_HOME") / ".gemini"
    listed = home / "projects.json"
    names = object_at(storage.json_object(listed.read_bytes() if listed.is_file() else ""), "projects")

    def place(transcript: Transcript) -> None:
        project, _, *parent, _ = transcript.path.relative_to(home / "tmp").parts
        head, marker = next(_rows(transcript), {}), home / "tmp" / project / ".project_root"
        transcript.id, transcript.parent = text_at(head, "sessionId") or transcript.id, "".join(parent[:1])
        transcript.cwd = next((folder for folder, name in names.items() if name == project), "")
        if not transcript.cwd and marker.is_file():
            transcript.cwd = marker.read_text("utf-8", "replace").strip()
        transcript.is_blank = bool(head)  # the oldest versions tell only a hash of the folder

    paths = [*home.glob("tmp/*/chats/**/*.jsonl"), *home.glob("tmp/*/chats/session-*.json")]
    return storage.placed(paths, place, since, problems)


def _rows(transcript: Transcript) -> Iterator[Fields]:
    if transcript.path.suffix == ".json":  # older versions wrote one document
        document = storage.json_object(transcript.path.read_bytes())
        return iter([document, *objects_at(document, "messages")])
    return storage.rows(transcript)


def read(transcript: Transcript) -> Iterator[Step]:
    messages: dict[str, list[Step]] = {}
    for row in _rows(transcript):
        if first_dropped := text_at(row, "$rewindTo"):
            messages = {name: messages[name] for name in takewhile(first_dropped.__ne__, messages)}
        elif name := text_at(row, "id"):
            messages[name] = [*_steps(row)]
    return (step for steps in messages.values() for step in steps)


def _steps(row: Fields) -> Iterator[Step]:
    text, time = storage.prose(row, "displayContent") or storage.prose(row), storage.time_of(row)
    match row.get("type"):
        case "user":
            yield Speech(USER, time, text)
        case "info" if text.startswith("Request cancelled"):
            yield Interruption()
        case "gemini" if text not in _FILLERS:
            yield Speech(AGENT, time, text)
            for made in objects_at(row, "toolCalls"):
                yield from _call(made, time)


def _call(made: Fields, time: int) -> Iterator[Step]:
    """The call, and the user's words if its result holds any."""
    call = Call(text_at(made, "name"), object_at(made, "args"), time)
    responses = (object_at(object_at(part, "functionResponse"), "response") for part in objects_at(made, "result"))
    output = "\n".join(text_at(response, "output", "error") for response in responses)
    yield _settled(call, text_at(made, "status"), output)
    if call.name == "ask_user":
        answers = object_at(storage.json_object(output), "answers")
        for place, asked in enumerate(objects_at(call.arguments, "questions")):
            yield from answered(call.time, text_at(asked, "question"), answers.get(str(place)), time)
    elif call.name == "exit_plan_mode" and (feedback := _PLAN_REJECTED.match(output)):
        yield Speech(USER, time, feedback[1], interrupts=True)


def _settled(call: Call, status: str, output: str) -> Call:
    match status:
        case "cancelled":
            return call.end("refused" if "denied" in output or "did not allow" in output else "interrupted")
        case "error":
            return call.end("failed", output)
        case "success":
            failure = _FAILURE.search(output) if call.name == "run_shell_command" else None
            return call.end("failed", failure[1]) if failure else call.end("done")
    return call
