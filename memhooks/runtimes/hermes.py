"""Hermes. Its `cwd` never moves although tool paths follow `cd`, and a shell hook can inject only at a prompt."""

from __future__ import annotations

import os

from memhooks.core import fastjson
from memhooks.core.event import Event
from memhooks.runtimes import carry, targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import cwd_of, number_at, object_at, objects_at, parse_object, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Moment, Target
    from memhooks.runtimes.payload import Payload

_MOMENTS: dict[str, Moment] = {
    "on_session_start": "start",
    "pre_llm_call": "prompt",
    "post_tool_call": "tool",
    "transform_tool_result": "tool",  # from our plugin
    "post_llm_call": "stop",
}
_INJECTING = ("pre_llm_call", "transform_tool_result")


def read(payload: Payload) -> Event | None:
    name, cwd, extra = text_at(payload, "hook_event_name"), cwd_of(payload), object_at(payload, "extra")
    moment = _MOMENTS.get(name)
    if not moment:
        return None
    if moment == "prompt" and extra.get("platform") == "subagent":
        moment = "subagent"
    prompt = _text_in(extra, "user_message") if name == "pre_llm_call" else ""
    result = parse_object(text_at(extra, "result")) or {}
    touched = targets.merged(_tool_targets(payload, result, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    if moment == "tool" and not touched:
        return None
    return Event(
        moment,
        runtime="hermes",
        name=name,
        cwd=cwd,
        conversation=text_at(payload, "session_id"),
        prompt=prompt,
        targets=touched,
        failed=extra.get("status") in ("error", "blocked") or bool(result.get("error") or result.get("exit_code")),
        can_inject=name in _INJECTING,
        context=_context(extra) if name == "pre_llm_call" else None,
        closing_message=text_at(extra, "assistant_response"),
    )


def reply(event: Event, text: str) -> str:
    return fastjson.dumps({"context": text}) if text and event.can_inject else ""


def _tool_targets(payload: Payload, result: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    key = f"hermes directory {text_at(payload, 'session_id')} {cwd}"
    cwd = carry.get(key) or cwd
    path = text_at(result, "resolved_path") or text_at(given, "path")
    match payload.get("tool_name"):
        case "read_file":
            return targets.read(path, cwd, number_at(given, "offset"), number_at(given, "limit"))
        case "patch" if text_at(given, "patch"):
            from memhooks.runtimes.patch import patch_targets

            return patch_targets(text_at(given, "patch"), cwd)
        case "patch" | "write_file":
            spans = targets.diff_spans(text_at(result, "diff"))
            return targets.edited(path, cwd, text_at(given, "new_string"), spans=spans)
        case "search_files":
            return targets.searched(path, cwd)
        case "terminal":
            from memhooks.runtimes.shell import Walk

            walk = Walk(text_at(given, "command"), targets.resolve(text_at(given, "workdir"), cwd) or cwd)
            if walk.cwd and walk.cwd != cwd and os.path.isdir(walk.cwd):
                carry.put(key, walk.cwd)
            return walk.targets
    return []


def _context(extra: Payload) -> str | None:
    messages = objects_at(extra, "conversation_history")
    if not messages:
        return None
    return "\n".join(_text_in(message, "api_content") or _text_in(message, "content") for message in messages)


def _text_in(fields: Payload, key: str) -> str:
    """A message's text, which comes in parts when it has an image."""
    return text_at(fields, key) or "\n".join(text_at(part, "text") for part in objects_at(fields, key))
