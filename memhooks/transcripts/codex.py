"""Codex: a file for each thread. Its events are the clean view; its `response_item` rows mix in injected text."""

import json
import re
import shlex
import sys
from collections.abc import Iterator
from itertools import takewhile
from urllib.parse import unquote

from memhooks.local.conversations.kept import AGENT, USER
from memhooks.runtimes.payload import list_at, number_at, object_at, objects_at, text_at
from memhooks.transcripts import storage
from memhooks.transcripts.reader import Call, Fields, Interruption, Outcome, Speech, Step, Transcript, answered

_OUTCOMES: dict[str, Outcome] = {"completed": "done", "failed": "failed", "declined": "refused"}
_SPEAKERS = {"user_message": USER, "UserMessage": USER, "agent_message": AGENT, "AgentMessage": AGENT}
_REPLIES = re.compile(r"(?s)<(send_user_message_question_reply)>(.*)</\1>")
_PATCH = re.compile(r"(?s)\*\*\* Begin Patch.*?\*\*\* End Patch")
_ESCAPE = re.compile(r"(?s)((?:\\u[0-9a-fA-F]{4})+|\\[nrt])|\\(.)")  # in a string of JavaScript
_RUNNING = re.compile(r"Process running with session ID (\d+)")


def find(since: float, problems: list[str]) -> Iterator[Transcript]:
    home = storage.home("CODEX_HOME", ".codex")
    paths = [*home.glob("sessions/**/rollout-*.jsonl"), *home.glob("archived_sessions/**/rollout-*.jsonl")]
    return storage.placed(paths, _place, since, problems)


def _place(transcript: Transcript) -> None:
    head = object_at(next(storage.rows(transcript), {}), "payload")
    spawn = object_at(object_at(object_at(head, "source"), "subagent"), "thread_spawn")
    transcript.id, transcript.cwd = text_at(head, "id") or transcript.id, text_at(head, "cwd")
    transcript.parent = text_at(head, "parent_thread_id") or text_at(spawn, "parent_thread_id")
    transcript.branch = text_at(object_at(head, "git"), "branch")


def read(transcript: Transcript) -> list[Step]:
    steps: list[Step] = []
    calls: dict[str, Call] = {}  # as the model made them, which before 0.147 is the only record of a call
    running: dict[int, Call] = {}  # long commands, which later calls poll by a number
    prompts: list[int] = []  # where each of the user's messages is among the steps
    for row in storage.rows(transcript):
        payload, time = object_at(row, "payload"), storage.time_of(row)
        item = object_at(payload, "item") if payload.get("type") == "item_completed" else payload
        match row.get("type"), text_at(item, "type"):
            case "event_msg", kind if kind in _SPEAKERS:
                prompts += [len(steps)] * (_SPEAKERS[kind] == USER)
                steps += _said(_SPEAKERS[kind], text_at(item, "message") or storage.prose(item), time)
            case "event_msg", "CommandExecution" | "FileChange":
                if twin := calls.pop(text_at(item, "id"), None):
                    twin.name = ""
                steps.append(_executed(item, time))
            case "event_msg", "turn_aborted" if item.get("reason") == "interrupted":
                steps.append(Interruption())
            case "event_msg", "thread_rolled_back":
                if (standing := max(len(prompts) - number_at(item, "num_turns"), 0)) < len(prompts):
                    del steps[prompts[standing] :], prompts[standing:]
            case "response_item", "function_call" | "custom_tool_call":
                given = storage.json_object(item.get("arguments")) or {"input": item.get("input")}
                calls[text_at(item, "call_id")] = call = Call(text_at(item, "name"), _with_command(given), time)
                steps.append(call)
            case "event_msg", "Plan":
                steps.append(Speech(AGENT, time, text_at(item, "text")))
            case "response_item", "function_call_output" | "custom_tool_call_output":
                if made := calls.get(text_at(item, "call_id")):
                    output = storage.prose(item, "output")
                    _settle(made, output, running)
                    steps += _answers(made, output, time) if made.name == "request_user_input" else ()
                    if made.name == "exec" and made.outcome in ("refused", "interrupted"):
                        steps += _stopped_patches(made, steps)
    return steps


def _said(speaker: str, text: str, time: int) -> list[Step]:
    """Answers to questions that the agent did not wait for come as a message of JSON."""
    wrapped = _REPLIES.fullmatch(text.strip()) if speaker == USER else None
    if not (replies := wrapped and objects_at(storage.json_object(f'{{"all": {wrapped[2]}}}'), "all")):
        return [Speech(speaker, time, text)]
    return [step for one in replies for step in answered(time, text_at(one, "question"), one.get("answer"), time)]


def _executed(item: Fields, time: int) -> Call:
    outcome = _OUTCOMES.get(text_at(item, "status"), "unknown")
    if item["type"] == "FileChange":
        return Call("apply_patch", {"patch": "\n".join(_patch(object_at(item, "changes")))}, time).end(outcome)
    cwd = text_at(item, "cwd")
    if cwd.startswith("file:///"):
        cwd = unquote(cwd.removeprefix("file:///" if sys.platform == "win32" else "file://"))
    return Call("shell", _with_command(item), time, cwd).end(outcome, text_at(item, "aggregated_output"))


def _stopped_patches(script: Call, steps: list[Step]) -> list[Call]:
    """A patch that the user stopped has no event. It is only a string in the script that would have applied it."""
    since = takewhile(lambda step: step is not script, reversed(steps))
    recorded = sum(isinstance(step, Call) and step.name == "apply_patch" for step in since)
    literals = _PATCH.findall(text_at(script.arguments, "input"))[recorded:]
    patches = (_ESCAPE.sub(lambda escape: escape[2] or json.loads(f'"{escape[1]}"'), one) for one in literals)
    return [Call("apply_patch", {"patch": patch}, script.time).end(script.outcome) for patch in patches]


def _patch(changes: Fields) -> Iterator[str]:
    for path in changes:
        change = object_at(changes, path)
        yield f"*** Update File: {text_at(change, 'move_path') or path}\n{text_at(change, 'unified_diff')}"
        sign = "-" if change.get("type") == "delete" else "+"
        yield from (sign + line for line in text_at(change, "content").split("\n"))


def _with_command(given: Fields) -> Fields:
    """A command is a line, or words such as `bash -lc LINE`."""
    words = [*map(str, list_at(given, "command"))]
    if not words:
        return given
    line = words[-1] if words[-2:-1] in (["-lc"], ["-c"], ["-Command"]) else shlex.join(words)
    return {"command": line, "workdir": given.get("workdir")}


def _answers(call: Call, output: str, time: int) -> Iterator[Step]:
    by_question = object_at(storage.json_object(output), "answers")
    for asked in objects_at(call.arguments, "questions"):
        given = list_at(object_at(by_question, text_at(asked, "id")), "answers")
        answers = [] if asked.get("isSecret") else [str(one).removeprefix("user_note: ") for one in given]
        yield from answered(call.time, text_at(asked, "question"), answers, time)


def _settle(call: Call, output: str, running: dict[int, Call]) -> None:
    wrapped = storage.json_object(output)
    head, _, printed = output.partition("Output:\n")
    # A poll that failed, or that stopped the command, says nothing of whether the command works.
    if call.name == "write_stdin" and "Process " in head and "exited with code 130" not in head:
        call = running.pop(number_at(call.arguments, "session_id"), call)
    if "rejected by user" in head[:200]:
        call.end("refused")
    elif "aborted by user" in head[:200]:
        call.end("interrupted")
    elif wrapped:
        call.end("failed" if object_at(wrapped, "metadata").get("exit_code") else "done", text_at(wrapped, "output"))
    elif process := _RUNNING.search(head):
        running[int(process[1])] = call
        call.output += printed
    else:
        has_passed = head.startswith(("Exit code: 0", "Success")) or "exited with code 0" in head
        call.end("done" if has_passed else "failed", call.output + printed)
