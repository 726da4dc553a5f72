"""An edit that has not been made yet: what its files would then hold, and the reply that refuses it.

The runtimes' edit tools differ only in how they spell a few arguments, so one reader serves them all.
"""

from __future__ import annotations

import os

from memhooks.core import fastjson
from memhooks.core.event import Event, Target
from memhooks.runtimes import targets
from memhooks.runtimes.patch import patched_texts
from memhooks.runtimes.payload import cwd_of, object_at, objects_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.runtimes.payload import Payload

_TOOLS = ("edit", "multiedit", "write", "replace", "write_file", "patch", "apply_patch")


def read(runtime: str, payload: Payload) -> tuple[Event, dict[str, str]] | None:
    """The event, and the new text of each file by its path. None for another tool, or an edit that will not apply."""
    if text_at(payload, "tool_name").lower() not in _TOOLS:
        return None
    cwd, given = cwd_of(payload), object_at(payload, "tool_input")
    path = targets.resolve(text_at(given, "file_path", "filePath", "path"), cwd)
    if patch := text_at(payload, "tool_input") or text_at(given, "patch", "patchText", "command", "input"):
        texts = patched_texts(patch, cwd)
    else:
        texts = {path: text} if path and (text := _edited(path, given)) is not None else {}
    if not texts:
        return None
    event = Event(
        "tool",
        runtime=runtime,
        name=text_at(payload, "hook_event_name"),
        cwd=cwd,
        conversation=text_at(payload, *["parent_agent_id"] * (runtime == "copilot"), "session_id"),
        agent=text_at(payload, "agent_id"),
        role=text_at(payload, "agent_type"),
        targets=[Target(path, action="edit") for path in texts],
    )
    return event, texts


def refusal(event: Event, reason: str) -> str:
    if event.name == "PreToolUse":
        decision = {"hookEventName": event.name, "permissionDecision": "deny", "permissionDecisionReason": reason}
        return fastjson.dumps({"hookSpecificOutput": decision})
    return fastjson.dumps({"decision": "block" if event.runtime == "hermes" else "deny", "reason": reason})


def _edited(path: str, given: Payload) -> str | None:
    for key in ("content", "file_text"):
        if isinstance(content := given.get(key), str):
            return content
    text = targets.text_of(path)
    for edit in objects_at(given, "edits") or [given]:
        old, new = (text_at(edit, f"{age}_string", f"{age}String", f"{age}_str") for age in ("old", "new"))
        old = old.replace("\r\n", "\n")
        is_for_all = any(edit.get(key) for key in ("replace_all", "replaceAll", "allow_multiple"))
        if not (old or os.path.exists(path)):
            text = new
        elif old and (text.count(old) == 1 or (is_for_all and old in text)):
            text = text.replace(old, new)
        else:
            return None
    return text
