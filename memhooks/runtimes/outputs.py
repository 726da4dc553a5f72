"""A shell command's output in a payload, and the reply that replaces it, for the runtimes that allow that."""

from __future__ import annotations

from memhooks.core import fastjson
from memhooks.runtimes.payload import object_at, parse_object, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.runtimes.payload import Payload

# Which commands' output each can replace. Codex and Gemini CLI can do so only by reporting that the call failed.
# That would have the agent run a command again, unless it did fail, which Codex does not tell us.
FOLDS = {
    "claude": "commands that succeed",
    "gemini": "commands that fail",
    "copilot": "all commands",
    "opencode": "all commands",
    "hermes": "all commands",
}


def read(runtime: str, payload: Payload) -> str:
    """The output that the model is about to get; empty if it cannot be replaced."""
    response = object_at(payload, "tool_response")
    match runtime, payload.get("hook_event_name"):
        case "claude", "PostToolUse" if not (response.get("isImage") or response.get("persistedOutputPath")):
            return text_at(response, "stdout")
        case "gemini", "AfterTool":
            from memhooks.runtimes.gemini import has_bad_exit

            return output if has_bad_exit(output := text_at(response, "llmContent")) else ""
        case "copilot", "PostToolUse":
            return text_at(object_at(payload, "tool_result"), "text_result_for_llm")
        case "opencode", "tool.execute.after":
            return text_at(response, "output")
        case "hermes", "transform_tool_result" if payload.get("takes_output"):  # an older plugin does not
            return text_at(parse_object(text_at(object_at(payload, "extra"), "result")) or {}, "output")
    return ""


def replacement(runtime: str, payload: Payload, output: str, text: str) -> str:
    """The reply that gives the model `output` instead, and `text` too if there is any."""
    context = {"additionalContext": text} if text else {}
    if runtime == "claude":
        response = object_at(payload, "tool_response") | {"stdout": output}  # any other shape is discarded
        fields = {"hookEventName": "PostToolUse", "updatedToolOutput": response}
        return fastjson.dumps({"hookSpecificOutput": fields | context})
    if runtime == "copilot":
        return fastjson.dumps({"modifiedResult": {"resultType": "success", "textResultForLlm": output}, **context})
    if runtime == "gemini":
        return fastjson.dumps({"decision": "block", "reason": f"{output}\n\n{text}".rstrip()})
    return fastjson.dumps({"output": output, "context": text})
