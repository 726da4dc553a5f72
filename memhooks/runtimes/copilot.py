"""GitHub Copilot CLI. It has Claude Code's names for events and tools, and runs a project's Claude Code hooks too."""

from __future__ import annotations

import os

from memhooks.core import fastjson
from memhooks.core.authorship import typed_by_person
from memhooks.core.event import Event
from memhooks.runtimes import memos, targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import as_number, cwd_of, failure_in, list_at, object_at, parse_object, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

# SubagentStart is left out: it lacks the task, which comes next as the subagent's own prompt.
_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "PostToolUseFailure": "tool",
    "PreCompact": "before_compaction",
    "Stop": "stop",
}
_TRANSCRIPT_TAIL_BYTES = 256 << 10


def read(payload: Payload) -> Event | None:
    name, cwd, session = text_at(payload, "hook_event_name"), cwd_of(payload), text_at(payload, "session_id")
    moment, agent, message = _MOMENTS.get(name), text_at(payload, "agent_id"), text_at(payload, "prompt")
    if not moment or (agent and moment == "stop") or (moment != "tool" and _is_repeated(payload)):
        return None
    prompt = typed_by_person(message)
    touched = targets.merged(_tool_targets(payload, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    result = object_at(payload, "tool_result")
    failure = failure_in(text_at(result, "text_result_for_llm")) if _has_bad_exit(result) else ""
    if (moment == "tool" and not (touched or failure)) or (message and not prompt):
        return None
    if moment == "before_compaction":  # no event follows a compaction, so the next one stands in
        memos.put(f"compacted {session}", True)
    elif moment in ("prompt", "tool") and memos.get(f"compacted {session}"):
        memos.drop(f"compacted {session}")
        moment = "after_compaction"
    elif moment == "prompt" and agent:
        moment = "subagent"
    return Event(
        moment,
        runtime="copilot",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "parent_agent_id") or session,
        agent=agent,
        role=text_at(payload, "agent_type"),
        prompt=prompt,
        targets=touched,
        failed=name == "PostToolUseFailure" or _has_bad_exit(result),
        failure=failure,
        can_inject=moment not in ("before_compaction", "stop"),
        closing_message=_last_words(text_at(payload, "transcript_path")) if moment == "stop" else "",
    )


def reply(event: Event, text: str) -> str:
    return fastjson.dumps({"additionalContext": text}) if text and event.can_inject else ""


def _is_repeated(payload: Payload) -> bool:
    """With Claude Code wired as well, each event comes twice under one timestamp."""
    key = f"seen {text_at(payload, 'session_id')} {text_at(payload, 'hook_event_name')}"
    timestamp = text_at(payload, "timestamp")
    return bool(timestamp) and not memos.is_news(key, timestamp + text_at(payload, "prompt"))


def _tool_targets(payload: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    path, patch = text_at(given, "path"), text_at(payload, "tool_input") or text_at(given, "input", "patch")
    match text_at(payload, "tool_name"):
        case "Read":
            first, last, *_ = [*(as_number(str(line)) for line in list_at(given, "view_range")), 0, 0]
            return targets.read(path, cwd, first, last - max(first, 1) + 1)
        case "Edit" | "apply_patch" if patch:
            from memhooks.runtimes.patch import patch_targets

            return patch_targets(patch, cwd)
        case "Edit" | "Write":
            return targets.edited(path, cwd, text_at(given, "new_str"))
        case "Grep" | "Glob" as tool:
            folders = [str(folder) for folder in list_at(given, "paths")] or [text_at(given, "paths", "path")]
            pattern = text_at(given, "glob" if tool == "Grep" else "pattern")
            return [target for folder in folders for target in targets.searched(folder, cwd, pattern)]
        case "Bash":
            from memhooks.runtimes.shell.powershell import native_targets

            return native_targets(text_at(given, "command"), cwd)
        case tool if "-" in tool:  # SERVER-TOOL
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []


def _has_bad_exit(result: Payload) -> bool:
    last_line = text_at(result, "text_result_for_llm").rpartition("\n")[2]
    return last_line.startswith("<shellId:") and " exit code " in last_line and not last_line.endswith(" 0>")


def _last_words(transcript: str) -> str:
    """The payload at a stop does not have them."""
    if not os.path.isfile(transcript):
        return ""
    with open(transcript, "rb") as file:
        file.seek(max(os.path.getsize(transcript) - _TRANSCRIPT_TAIL_BYTES, 0))
        rows = [row for row in file if b'"assistant.message"' in row]
    row = parse_object(rows[-1].decode("utf-8", "replace")) if rows else None
    return text_at(object_at(row or {}, "data"), "content")
