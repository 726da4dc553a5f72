"""Claude Code. Its `cwd` follows `cd`: after Bash, it is where the command ended."""

from __future__ import annotations

from memhooks.core.event import Event
from memhooks.runtimes import targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import additional_context, cwd_of, list_at, number_at, object_at, objects_at, text_at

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


def read(payload: Payload) -> Event | None:
    name, cwd = text_at(payload, "hook_event_name"), cwd_of(payload)
    moment = _MOMENTS.get(name)
    if not moment:
        return None
    if moment == "start" and payload.get("source") == "compact":
        moment = "after_compaction"
    prompt = text_at(payload, "prompt")
    if moment == "tool":
        calls = objects_at(payload, "tool_calls") or [payload]
        touched = targets.merged(target for call in calls for target in _tool_targets(call, cwd))
        if not touched:
            return None
    else:
        touched = paths_in(prompt, cwd)
    return Event(
        moment,
        runtime="claude",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        role=text_at(payload, "agent_type"),
        prompt=prompt,
        targets=touched,
        failed=name == "PostToolUseFailure",
        can_inject=moment not in ("before_compaction", "stop"),
        closing_message=text_at(payload, "last_assistant_message"),
    )


def reply(event: Event, text: str) -> str:
    return additional_context(event.name, text) if text and event.can_inject else ""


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
    return []


def _patched_lines(response: Payload) -> list[Span]:
    return [
        span
        for hunk in objects_at(response, "structuredPatch")
        for span in targets.hunk_spans(number_at(hunk, "newStart"), map(str, list_at(hunk, "lines")))
    ]
