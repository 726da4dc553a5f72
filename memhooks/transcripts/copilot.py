"""GitHub Copilot CLI: a file of events for each conversation, with its subagents' events among them."""

from collections.abc import Iterator

from memhooks.local.conversations.kept import AGENT, PARENT, USER
from memhooks.runtimes.payload import object_at, text_at
from memhooks.transcripts import storage
from memhooks.transcripts.reader import Call, Fields, Interruption, Speech, Step, Transcript, answered

_ANSWERS = ("User responded: ", "User selected: ")
_NO_ANSWER = "The user is not available to respond"  # the host's words, in autopilot


def find(since: float, problems: list[str]) -> Iterator[Transcript]:
    paths = storage.home("COPILOT_HOME", ".copilot").glob("session-state/*/events.jsonl")
    return storage.placed(paths, _place, since, problems)


def _place(transcript: Transcript) -> None:
    context = object_at(object_at(next(storage.rows(transcript), {}), "data"), "context")
    transcript.id = transcript.path.parent.name
    transcript.cwd, transcript.branch = text_at(context, "cwd"), text_at(context, "branch")


def read(transcript: Transcript) -> list[Step]:
    steps: list[Step] = []
    calls: dict[str, Call] = {}
    for row in storage.rows(transcript):
        data, time = object_at(row, "data"), storage.time_of(row)
        match row.get("type"):
            case "user.message" if row.get("agentId"):
                steps.append(Speech(PARENT, time, text_at(data, "content")))
            case "user.message" if data.get("source") in (None, "user"):  # or else a skill, a hook or the host
                steps.append(Speech(USER, time, text_at(data, "content"), data.get("delivery") == "steering"))
            case "assistant.message":
                steps.append(Speech(AGENT, time, text_at(data, "content")))
            case "tool.execution_start":
                given = object_at(data, "arguments") or {"input": data.get("arguments")}
                calls[text_at(data, "toolCallId")] = call = Call(text_at(data, "toolName"), given, time)
                steps.append(call)
            case "tool.execution_complete" if made := calls.get(text_at(data, "toolCallId")):
                steps += _settle(made, data, time)
            case "abort":
                steps.append(Interruption())
    return steps


def _settle(call: Call, data: Fields, time: int) -> Iterator[Step]:
    error = text_at(object_at(data, "error"), "message")
    if error.startswith("The user rejected"):
        call.end("refused")
        yield Speech(USER, time, error.partition("User feedback: ")[2])
    else:
        output = error or text_at(object_at(data, "result"), "content").partition("\n<shellId: ")[0]
        has_failed = not data.get("success") or object_at(data, "shellExecution").get("exitCode")
        call.end("failed" if has_failed else "done", output)
        answer = output.partition(": ")[2] if output.startswith(_ANSWERS) else ""
        if call.name == "ask_user" and not answer.startswith(_NO_ANSWER):
            yield from answered(call.time, text_at(call.arguments, "message", "question"), answer, time)
