"""The runtimes by name. A hook imports only the one that called it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Protocol

    from memhooks.core.event import Event
    from memhooks.runtimes.payload import Payload

    class Runtime(Protocol):
        """What a runtime's module provides. It exists only for the type checker: `typing` is too slow for a hook."""

        def read(self, payload: Payload) -> Event | None:
            """The event that a hook's payload tells of; None if it holds nothing for us."""

        def reply(self, event: Event, text: str) -> str:
            """What to print so that the model sees `text`; empty if there is no text or no way to show it."""


RUNTIMES = ("claude", "hermes", "codex", "gemini", "opencode", "copilot", "cursor")


def runtime_named(name: str) -> Runtime | None:
    if name not in RUNTIMES:
        return None
    runtime: Runtime = __import__(f"memhooks.runtimes.{name}", fromlist=["read"])
    return runtime


def caller_of_claude_hook(payload: Payload) -> str:
    """Copilot CLI and Cursor also run the hooks in Claude Code's settings, but want replies of their own."""
    if "cursor_version" in payload:
        return "cursor"
    given = payload.get("tool_input")
    if "tool_response" in payload or (isinstance(given, dict) and "file_path" in given):  # Copilot has neither
        return "claude"
    is_copilot = "timestamp" in payload and ("transcript_path" not in payload or "stop_reason" in payload)
    return "copilot" if is_copilot else "claude"


def runtime_of(payload: Payload) -> Runtime | None:
    """The runtime that wrote a tool's payload, told by how it spells its events."""
    name = payload.get("hook_event_name")
    if not isinstance(name, str) or not name:
        return None
    if "." in name:
        return runtime_named("opencode")
    if "cursor_version" in payload:
        return runtime_named("cursor")
    if name.islower():
        return runtime_named("hermes")
    if name.startswith(("Before", "After", "PreCompress")):
        return runtime_named("gemini")
    if "turn_id" in payload or payload.get("tool_name") == "apply_patch":
        return runtime_named("codex")
    return runtime_named(caller_of_claude_hook(payload))
