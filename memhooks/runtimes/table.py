"""The runtimes by name. A hook imports only the one that called it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.runtimes.base import Runtime
    from memhooks.runtimes.payload import Payload

RUNTIMES = ("claude", "hermes", "codex", "gemini", "opencode")


def runtime_named(name: str) -> Runtime | None:
    if name not in RUNTIMES:
        return None
    runtime: Runtime = __import__(f"memhooks.runtimes.{name}", fromlist=["read"])
    return runtime


def runtime_of(payload: Payload) -> Runtime | None:
    """The runtime that wrote a tool's payload, told by how it spells its events."""
    name = payload.get("hook_event_name")
    if not isinstance(name, str) or not name:
        return None
    if "." in name:
        return runtime_named("opencode")
    if name.islower():
        return runtime_named("hermes")
    if name.startswith(("Before", "After", "PreCompress")):
        return runtime_named("gemini")
    if "turn_id" in payload or payload.get("tool_name") == "apply_patch":
        return runtime_named("codex")
    return runtime_named("claude")
