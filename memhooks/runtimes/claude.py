"""Claude Code. Its `cwd` follows `cd`: after Bash, it is where the command ended."""

from __future__ import annotations

import os

from memhooks.core.event import Event
from memhooks.runtimes import targets
from memhooks.runtimes.payload import (
    additional_context,
    cwd_of,
    failure_in,
    list_at,
    number_at,
    object_at,
    objects_at,
    parse_object,
    text_at,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Span, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "PostToolBatch": "tool",
    "SubagentStart": "subagent",
    "PreCompact": "before_compaction",
    "Stop": "stop",
}
_UNTYPED_SOURCES = ("system", "loop_wakeup", "schedule_wakeup", "poll_event")


def read(payload: Payload) -> Event | None:
    name, cwd = text_at(payload, "hook_event_name"), cwd_of(payload)
    moment, message = _MOMENTS.get(name), text_at(payload, "prompt")
    prompt = _typed(message) if message and payload.get("source") not in _UNTYPED_SOURCES else ""
    if name == "PreToolUse" and payload.get("tool_name") in ("Agent", "Task"):
        from memhooks.runtimes import subagents

        given = object_at(payload, "tool_input")
        subagents.announce(payload, text_at(given, "subagent_type") or "general-purpose", text_at(given, "prompt"))
    if not moment or (message and not prompt):
        return None
    touched: list[Target] = []
    failure = failure_in(text_at(payload, "error")) if payload.get("tool_name") in ("Bash", "PowerShell") else ""
    if moment == "start" and payload.get("source") == "compact":
        moment = "after_compaction"
    elif moment == "subagent":
        from memhooks.runtimes import subagents

        prompt = subagents.claim(payload)
    elif moment == "tool":
        calls = objects_at(payload, "tool_calls") or [payload]
        touched = [target for call in calls for target in _tool_targets(call, cwd)]
        if not (touched or failure):
            return None
        if "agent_id" in payload and touched and all(target.action in ("read", "search") for target in touched):
            from memhooks.runtimes import subagents

            if task := subagents.owed_task(payload, _task_in_transcript):
                moment, prompt = "subagent", task
    if prompt:
        from memhooks.runtimes.mentions import paths_in

        touched += paths_in(prompt, cwd)
    return Event(
        moment,
        runtime="claude",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        role=text_at(payload, "agent_type"),
        prompt=prompt,
        targets=targets.merged(touched),
        failed=name == "PostToolUseFailure" or object_at(payload, "tool_response").get("success") is False,
        failure=failure,
        can_inject=moment not in ("before_compaction", "stop"),
        closing_message=text_at(payload, "last_assistant_message"),
    )


def reply(event: Event, text: str) -> str:
    return additional_context(event.name, text) if text and event.can_inject else ""


def _typed(message: str) -> str:
    from memhooks.core.authorship import typed_by_person

    return typed_by_person(message)


def _tool_targets(call: Payload, cwd: str) -> list[Target]:
    given = object_at(call, "tool_input")
    path = text_at(given, "file_path", "notebook_path")
    match call.get("tool_name"):
        case "Read":
            return targets.read(path, cwd, number_at(given, "offset"), number_at(given, "limit"))
        case "Edit" | "MultiEdit" | "Write" | "NotebookEdit":
            new_texts = [text_at(edit, "new_string") for edit in objects_at(given, "edits") or [given]]
            return targets.edited(path, cwd, *new_texts, spans=_patched_lines(object_at(call, "tool_response")))
        case "Grep":
            return targets.searched(text_at(given, "path"), cwd, text_at(given, "glob"))
        case "Glob":
            return targets.searched(text_at(given, "path"), cwd, text_at(given, "pattern"))
        case "Bash":
            from memhooks.runtimes import shell

            line = text_at(given, "command")
            return shell.shell_targets(line, shell.start_of(line, ended_in=cwd))
        case "PowerShell":
            from memhooks.runtimes.shell.powershell import powershell_targets

            return powershell_targets(text_at(given, "command"), cwd)
        case str(tool) if tool.startswith("mcp__"):
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []


def _task_in_transcript(payload: Payload) -> str:
    """A subagent's own transcript opens with its task, but is written late: at times after its first read."""
    folder = text_at(payload, "transcript_path").removesuffix(".jsonl")
    try:
        with open(os.path.join(folder, "subagents", f"agent-{text_at(payload, 'agent_id')}.jsonl"), "rb") as file:
            first = parse_object(file.readline(1 << 20).decode("utf-8", "replace")) or {}
    except (OSError, ValueError):
        return ""
    return text_at(object_at(first, "message"), "content")


def _patched_lines(response: Payload) -> list[Span]:
    return [
        span
        for hunk in objects_at(response, "structuredPatch")
        for span in targets.hunk_spans(number_at(hunk, "newStart"), map(str, list_at(hunk, "lines")))
    ]
