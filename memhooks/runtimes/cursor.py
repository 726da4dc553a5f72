"""Cursor, from descriptions of its hooks: it has not been run. A prompt takes no text, so that waits for a tool."""

from __future__ import annotations

import os

from memhooks.core import fastjson
from memhooks.core.authorship import typed_by_person
from memhooks.core.event import Event
from memhooks.runtimes import memos, targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import cwd_of, list_at, number_at, object_at, objects_at, parse_object, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "postToolUse": "tool",
    "preCompact": "before_compaction",
    "afterAgentResponse": "stop",
}


def read(payload: Payload) -> Event | None:
    name, cwd = text_at(payload, "hook_event_name"), _workplace(payload)
    moment, conversation = _MOMENTS.get(name), text_at(payload, "conversation_id", "session_id")
    prompt = typed_by_person(message := text_at(payload, "prompt"))
    if not moment or (message and not prompt):
        return None
    touched = _tool_targets(payload, cwd) if moment == "tool" else [*paths_in(prompt, cwd), *_attached(payload, cwd)]
    if moment == "tool" and not touched:
        return None
    if moment == "before_compaction":  # no event follows a compaction, so the next that takes text stands in
        memos.put(f"compacted {conversation}", True)
    elif moment == "tool" and memos.get(f"compacted {conversation}"):
        memos.drop(f"compacted {conversation}")
        moment = "after_compaction"
    return Event(
        moment,
        runtime="cursor",
        name=name,
        cwd=cwd,
        conversation=conversation,
        prompt=prompt,
        targets=targets.merged(touched),
        can_inject=name in ("sessionStart", "postToolUse"),
        closing_message=text_at(payload, "text"),
    )


def reply(event: Event, text: str) -> str:
    return fastjson.dumps({"additional_context": text}) if text and event.can_inject else ""


def _workplace(payload: Payload) -> str:
    """Few events have a `cwd`, and the user's own hooks start in `~/.cursor`. Windows roots come as `/c:/work`."""
    root = next(map(str, list_at(payload, "workspace_roots")), "")
    root = root[1:] if os.name == "nt" and root[2:3] == ":" else root
    return cwd_of({"cwd": text_at(payload, "cwd") or root})


def _attached(payload: Payload, cwd: str) -> list[Target]:
    attachments = objects_at(payload, "attachments")
    paths = [text_at(item, "file_path", "filePath") for item in attachments if item.get("type") == "file"]
    return [target for path in paths for target in targets.touched(path, cwd, "mention")]


def _tool_targets(payload: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input") or parse_object(text_at(payload, "tool_input")) or {}
    path = text_at(given, "file_path", "path")
    match text_at(payload, "tool_name"):
        case "Read":
            return targets.read(path, cwd, number_at(given, "offset"), number_at(given, "limit"))
        case "Write":
            return targets.edited(path, cwd, text_at(given, "new_string"))
        case "Delete":
            return targets.touched(path, cwd, "delete")
        case "Grep":
            return targets.searched(path, cwd, text_at(given, "glob"))
        case "Shell":
            from memhooks.runtimes.shell.powershell import native_targets

            folder = targets.resolve(text_at(given, "working_directory", "cwd"), cwd)
            return native_targets(text_at(given, "command"), folder or cwd)
        case tool if tool.startswith("MCP:"):
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []
