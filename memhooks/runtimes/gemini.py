"""Gemini CLI. Its `cwd` is always where it started; a shell command's own is in `dir_path`."""

from __future__ import annotations

from memhooks.core.event import Event
from memhooks.runtimes import targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import additional_context, cwd_of, list_at, number_at, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterTool": "tool",
    "AfterAgent": "stop",
}


def read(payload: Payload) -> Event | None:
    name, cwd = text_at(payload, "hook_event_name"), cwd_of(payload)
    moment = _MOMENTS.get(name)
    if not moment:
        return None
    prompt = _without_hook_context(text_at(payload, "prompt")) if moment == "prompt" else ""
    touched = targets.merged(_tool_targets(payload, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    if moment == "tool" and not touched:
        return None
    failed = bool(object_at(payload, "tool_response").get("error"))
    return Event(
        moment,
        runtime="gemini",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "session_id"),
        prompt=prompt,
        targets=touched,
        failed=failed,
        # Text given at the start makes a resume lose the first message, and text after a failed tool is dropped.
        can_inject=moment in ("prompt", "tool") and not failed,
        closing_message=text_at(payload, "prompt_response"),
    )


def reply(event: Event, text: str) -> str:
    return additional_context(event.name, text) if text and event.can_inject else ""


def _tool_targets(payload: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    path, folder = text_at(given, "file_path"), text_at(given, "dir_path")
    match payload.get("tool_name"):
        case "read_file":
            first, last = max(number_at(given, "start_line"), 1), number_at(given, "end_line")
            return targets.read(path, cwd, first, last - first + 1)
        case "read_many_files":
            from memhooks.runtimes.shell_programs import Call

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
            from memhooks.runtimes.shell import shell_targets

            return shell_targets(text_at(given, "command"), targets.resolve(folder, cwd) or cwd)
    return []


def _without_hook_context(prompt: str) -> str:
    """What the user typed. Gemini CLI puts the text of start hooks, ours or another tool's, in front of it."""
    typed, *rest = prompt.split("<hook_context>")
    return (typed + "".join(piece.partition("</hook_context>")[2] for piece in rest)).strip()
