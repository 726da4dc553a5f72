"""Wiring Cursor."""

from pathlib import Path

from memhooks.install import launcher
from memhooks.install.parts import TIMEOUT_SECONDS, Server, VersionedHooks
from memhooks.install.wiring import Wiring

TITLE = "Cursor"
_MATCHERS = {
    "sessionStart": "",
    "beforeSubmitPrompt": "",
    "postToolUse": "Read|Write|Delete|Grep|Shell|MCP:.*",
    "preCompact": "",
    "afterAgentResponse": "",
}


def user_folder() -> Path:
    return Path.home() / ".cursor"


def wiring(root: Path | None) -> Wiring:
    folder = root / ".cursor" if root else user_folder()
    hook = {"command": launcher.hook_command("cursor"), "timeout": TIMEOUT_SECONDS}
    entries = {event: {**hook, "matcher": tools} if tools else hook for event, tools in _MATCHERS.items()}
    return Wiring(
        hooks=[VersionedHooks(folder / "hooks.json", entries)],
        mcp=Server(folder / "mcp.json", "mcpServers", launcher.mcp_server(user=not root)),
        gate="Cursor runs a project's hooks only in a workspace that you trust." if root else "",
        note="This follows Cursor's documentation and has not been run with it; `memhooks doctor` shows its calls.",
    )
