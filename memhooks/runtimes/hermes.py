"""Hermes. Its `cwd` never moves although tool paths follow `cd`, and a shell hook can inject only at a prompt."""

from __future__ import annotations

import os

from memhooks.core import fastjson
from memhooks.core.authorship import typed_by_person
from memhooks.core.event import Event
from memhooks.runtimes import memos, targets
from memhooks.runtimes.mentions import paths_in
from memhooks.runtimes.payload import cwd_of, failure_in, number_at, object_at, objects_at, parse_object, text_at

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
# Hermes reviews a conversation in the background under the same id, and throws that turn away.
_BACKGROUND_REVIEW = ("Review the conversation above and update ", "Review the conversation above and consider ")
_SUMMARY = "[CONTEXT COMPACTION"


def read(payload: Payload) -> Event | None:
    name, cwd, extra = text_at(payload, "hook_event_name"), cwd_of(payload), object_at(payload, "extra")
    moment = _MOMENTS.get(name)
    conversation, message = text_at(payload, "session_id"), _text_in(extra, "user_message")
    if not moment or message.startswith(_BACKGROUND_REVIEW):
        return None
    is_subagent = extra.get("platform") == "subagent"
    if is_subagent and moment in ("start", "stop"):
        return None
    prompt, context = (_as_typed(message), _context(extra)) if moment == "prompt" else ("", None)
    if moment == "prompt" and is_subagent:
        moment = "subagent"
    elif context and memos.is_news(f"summary {conversation}", _summary(extra)):
        moment = "after_compaction"
    elif moment == "prompt" and message and not prompt:
        return None
    result = parse_object(text_at(extra, "result")) or object_at(extra, "result")
    touched = targets.merged(_tool_targets(payload, result, cwd)) if moment == "tool" else paths_in(prompt, cwd)
    failure = failure_in(text_at(result, "output")) if result.get("exit_code") else ""
    if moment == "tool" and not (touched or failure):
        return None
    return Event(
        moment,
        runtime="hermes",
        name=name,
        cwd=cwd,
        conversation=conversation,
        prompt=prompt,
        targets=touched,
        failed=extra.get("status") in ("error", "blocked") or bool(result.get("error") or result.get("exit_code")),
        failure=failure,
        can_inject=name in _INJECTING,
        context=context,
        closing_message=text_at(extra, "assistant_response"),
    )


def reply(event: Event, text: str) -> str:
    return fastjson.dumps({"context": text}) if text and event.can_inject else ""


def _tool_targets(payload: Payload, result: Payload, cwd: str) -> list[Target]:
    given = object_at(payload, "tool_input")
    extra = object_at(payload, "extra")
    key, call = f"cd {text_at(payload, 'session_id')} {text_at(extra, 'task_id')} {cwd}", text_at(extra, "tool_call_id")
    # Several hooks may tell of one call, and its `cd` must count once.
    last_call, before, after = memos.get(key) or ("", cwd, cwd)
    cwd = before if call and call == last_call and payload.get("tool_name") == "terminal" else after
    path = text_at(result, "resolved_path") or text_at(given, "path", "file_path")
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
                memos.put(key, (call, cwd, walk.cwd))
            return walk.touched()
        case str(tool):  # from a plugin or an MCP server
            from memhooks.runtimes.mcp_tools import file_targets

            return file_targets(tool, given, cwd)
    return []


def _as_typed(message: str) -> str:
    """The person's words, with their references spelt as other runtimes spell them."""
    return typed_by_person(message).replace("@file:", "@").replace("@folder:", "@")


def _context(extra: Payload) -> str | None:
    """What the model is really sent, which for a user's message is `api_content`."""
    texts = []
    for message in objects_at(extra, "conversation_history"):
        text = _text_in(message, "api_content") or _text_in(message, "content")
        texts.append(text)
        if '"memhooks": ' in text:  # our plugin's key in a tool's JSON result
            texts.append(text_at(parse_object(text) or {}, "memhooks"))
    return "\n".join(texts) if texts else None


def _summary(extra: Payload) -> str:
    """Hermes has no event for a compaction; the sign of one is a new summary in the history."""
    spoken = [message for message in objects_at(extra, "conversation_history") if message.get("role") != "tool"]
    return next(filter(None, (_text_in(message, "content").partition(_SUMMARY)[2] for message in reversed(spoken))), "")


def _text_in(fields: Payload, key: str) -> str:
    """A message's text, which comes in parts when it has an image."""
    return text_at(fields, key) or "\n".join(text_at(part, "text") for part in objects_at(fields, key))
