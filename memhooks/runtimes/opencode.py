"""OpenCode. It has no command hooks, so our plugin sends these payloads, in the shape that Claude Code uses."""

from __future__ import annotations

from memhooks.core import fastjson
from memhooks.core.authorship import typed_by_person
from memhooks.core.event import Event
from memhooks.runtimes import targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import cwd_of, failure_in, number_at, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "session.opened": "start",
    "chat.message": "prompt",
    "tool.execute.after": "tool",
    "experimental.session.compacting": "before_compaction",
    "session.compacted": "after_compaction",
    "session.idle": "stop",
}


def read(payload: Payload) -> Event | None:
    name, cwd = text_at(payload, "hook_event_name"), cwd_of(payload)
    moment = _MOMENTS.get(name)
    if not moment:
        return None
    role = text_at(payload, "agent_type")
    if moment == "prompt" and role:
        moment = "subagent"
    prompt = typed_by_person(message := text_at(payload, "prompt"))
    touched = targets.merged(_tool_targets(payload, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    failure = failure_in(text_at(object_at(payload, "tool_response"), "failure"))
    if (moment == "tool" and not (touched or failure)) or (message and not prompt):
        return None
    return Event(
        moment,
        runtime="opencode",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "session_id"),
        role=role,
        prompt=prompt,
        targets=touched,
        failed=bool(object_at(payload, "tool_response").get("exit")),
        failure=failure,
        can_inject=moment not in ("start", "before_compaction", "stop"),
        closing_message=text_at(payload, "last_assistant_message"),
    )


def reply(event: Event, text: str) -> str:
    return fastjson.dumps({"context": text}) if text and event.can_inject else ""


def _tool_targets(payload: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    path = text_at(given, "filePath")
    match payload.get("tool_name"):
        case "read":
            return targets.read(path, cwd, number_at(given, "offset"), number_at(given, "limit"))
        case "edit" | "write":
            spans = targets.diff_spans(text_at(object_at(payload, "tool_response"), "diff"))
            return targets.edited(path, cwd, text_at(given, "newString"), spans=spans)
        case "apply_patch":
            from memhooks.runtimes.patch import patch_targets

            return patch_targets(text_at(given, "patchText"), cwd)
        case "grep":
            return targets.searched(text_at(given, "path"), cwd, text_at(given, "include"))
        case "glob":
            return targets.searched(text_at(given, "path"), cwd, text_at(given, "pattern"))
        case "bash":
            from memhooks.runtimes.shell import shell_targets

            return shell_targets(text_at(given, "command"), targets.resolve(text_at(given, "workdir"), cwd) or cwd)
        case str(tool) if "_" in tool:  # SERVER_TOOL
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []
