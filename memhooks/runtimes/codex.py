"""Codex. It reads through the shell alone, and its `cwd` is the directory that the command started in."""

from __future__ import annotations

from memhooks.core.authorship import typed_by_person
from memhooks.core.event import Event
from memhooks.runtimes import subagents, targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import additional_context, cwd_of, failure_in, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "SubagentStart": "subagent",
    "PreCompact": "before_compaction",
    "Stop": "stop",
}
_COMPLAINTS = ("error", "err!", "fail", "fatal", "panic", "exception", "not found", "no such", "denied", "cannot")


def read(payload: Payload) -> Event | None:
    name, cwd = text_at(payload, "hook_event_name"), cwd_of(payload)
    moment = _MOMENTS.get(name)
    if name == "PreToolUse" and text_at(payload, "tool_name").endswith("spawn_agent"):
        given = object_at(payload, "tool_input")
        subagents.announce(payload, text_at(given, "agent_type") or "default", text_at(given, "message"))
    if not moment or payload.get("tool_target_is_remote"):
        return None
    if moment == "start" and payload.get("source") == "compact":
        moment = "after_compaction"
    message = text_at(payload, "prompt")
    prompt = subagents.claim(payload) if moment == "subagent" else typed_by_person(message)
    touched = targets.merged(_tool_targets(payload, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    failure = _likely_failure(payload)
    if (moment == "tool" and not (touched or failure)) or (message and not prompt):
        return None
    return Event(
        moment,
        runtime="codex",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "session_id"),
        agent=text_at(payload, "agent_id"),
        role=text_at(payload, "agent_type"),
        prompt=prompt,
        targets=touched,
        failed=_has_failed(text_at(payload, "tool_response")),
        failure=failure,
        can_inject=moment not in ("before_compaction", "stop"),
        closing_message=text_at(payload, "last_assistant_message"),
    )


def reply(event: Event, text: str) -> str:
    return additional_context(event.name, text) if text and event.can_inject else ""


def _tool_targets(payload: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    command = text_at(given, "command")
    match payload.get("tool_name"):
        case "apply_patch":
            from memhooks.runtimes.patch import patch_targets

            return patch_targets(command, cwd)
        case "Bash":
            from memhooks.runtimes.shell.powershell import native_targets

            return native_targets(command, cwd)
        case str(tool) if tool.startswith("mcp__"):
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []


def _likely_failure(payload: Payload) -> str:
    """A shell command's status is not told, so its output has to sound like a failure."""
    output = failure_in(text_at(payload, "tool_response")) if payload.get("tool_name") == "Bash" else ""
    return output if any(map(output.lower().__contains__, _COMPLAINTS)) else ""


def _has_failed(response: str) -> bool:
    """Only a patch's response has a status; a shell command's is its bare output."""
    return response.startswith("Exit code: ") and not response.startswith("Exit code: 0")
