"""Gemini CLI. Its `cwd` is always where it started; a shell command's own is in `dir_path`."""

from __future__ import annotations

import os

from memhooks.core import fastjson
from memhooks.core.authorship import typed_by_person
from memhooks.core.event import Event
from memhooks.runtimes import memos, targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import additional_context, cwd_of, failure_in, list_at, number_at, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "subagent",
    "AfterTool": "tool",
    "AfterAgent": "stop",
}
_TRANSCRIPT_TAIL_BYTES = 4 << 20
_AFTER_A_SUMMARY = b'"text":"Got it. Thanks for the additional context!"'


def read(payload: Payload) -> Event | None:
    name, cwd, conversation = text_at(payload, "hook_event_name"), cwd_of(payload), text_at(payload, "session_id")
    moment, given = _MOMENTS.get(name), object_at(payload, "tool_input")
    if not moment or (moment == "subagent" and not _is_plain_delegation(payload)):
        return None
    agent, role = _acting_agent(payload, moment)
    prompt = ""
    if moment == "subagent":
        prompt = text_at(given, "prompt")
    elif moment == "prompt":
        prompt = typed_by_person(text_at(payload, "prompt"))
        if memos.is_news(f"summary {conversation}", _summary(text_at(payload, "transcript_path"))):
            moment = "after_compaction"
        elif payload.get("prompt") and not prompt:
            return None
    touched = targets.merged(_tool_targets(payload, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    output = text_at(object_at(payload, "tool_response"), "llmContent")
    failure = failure_in(output.replace("Output: ", "", 1)) if has_bad_exit(output) else ""
    if moment == "tool" and not (touched or failure):
        return None
    is_refused = bool(object_at(payload, "tool_response").get("error"))
    return Event(
        moment,
        runtime="gemini",
        name=name,
        cwd=cwd,
        conversation=conversation,
        agent=agent,
        role=role,
        prompt=prompt,
        targets=touched,
        failed=is_refused or has_bad_exit(output),
        failure=failure,
        # Text given at the start makes a resume lose the first message, and text after a tool's error is dropped.
        can_inject=moment not in ("start", "stop") and not is_refused,
        closing_message=text_at(payload, "prompt_response"),
    )


def reply(event: Event, text: str) -> str:
    if not (text and event.can_inject):
        return ""
    if event.moment != "subagent":
        return additional_context(event.name, text)
    # A subagent has no start event, so its pack rides on its task. These replace the call's arguments.
    arguments = {"agent_name": event.role, "prompt": f"{event.prompt}\n\n{text}"}
    return fastjson.dumps({"hookSpecificOutput": {"hookEventName": event.name, "tool_input": arguments}})


def has_bad_exit(output: str) -> bool:
    _, has_status, status = output[-200:].rpartition("\nExit Code: ")
    return bool(has_status) and not status.startswith("0")


def _is_plain_delegation(payload: Payload) -> bool:
    """Whether this starts a subagent, with no argument that `reply` would lose."""
    arguments = object_at(payload, "tool_input").keys() - {"wait_for_previous"}  # the scheduler has used that one
    return payload.get("tool_name") == "invoke_agent" and arguments == {"agent_name", "prompt"}


def _acting_agent(payload: Payload, moment: Moment) -> tuple[str, str]:
    """The id and type of the subagent at work. Its calls carry no mark, but come between those of `invoke_agent`."""
    key = f"subagent {text_at(payload, 'session_id')}"
    if moment == "subagent":
        agent = (text_at(payload, "timestamp"), text_at(object_at(payload, "tool_input"), "agent_name"))
        memos.put(key, agent)
        return agent
    if moment != "tool" or payload.get("tool_name") == "invoke_agent":
        memos.drop(key)
    return memos.get(key) or ("", "")


def _summary(transcript: str) -> str:
    """The latest summary. PreCompress fires before every model call, so it is no sign of a compaction."""
    if not os.path.isfile(transcript):
        return ""
    try:
        with open(transcript, "rb") as file:
            file.seek(max(os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES, 0))
            before = file.read().rpartition(_AFTER_A_SUMMARY)[0]
    except OSError:
        return ""
    return before.rpartition(b'"text":"')[2].partition(b'"}]')[0].decode("utf-8", "replace")


def _tool_targets(payload: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    path, folder = text_at(given, "file_path"), text_at(given, "dir_path")
    match payload.get("tool_name"):
        case "read_file":
            first, last = max(number_at(given, "start_line"), 1), number_at(given, "end_line")
            return targets.read(path, cwd, first, last - first + 1)
        case "read_many_files":
            from memhooks.runtimes.shell.programs import Call

            return Call([], cwd, None).existing([str(pattern) for pattern in list_at(given, "include")])
        case "replace" | "write_file":
            display = object_at(object_at(payload, "tool_response"), "returnDisplay")
            spans = [] if display.get("isNewFile") else targets.diff_spans(text_at(display, "fileDiff"))
            return targets.edited(text_at(display, "filePath") or path, cwd, text_at(given, "new_string"), spans=spans)
        case "grep_search" | "list_directory":
            return targets.searched(folder, cwd, text_at(given, "include_pattern"))
        case "glob":
            return targets.searched(folder, cwd, text_at(given, "pattern"))
        case "run_shell_command":
            from memhooks.runtimes.shell.powershell import native_targets

            return native_targets(text_at(given, "command"), targets.resolve(folder, cwd) or cwd)
        case str(tool) if tool.startswith("mcp_"):
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []
