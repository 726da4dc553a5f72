"""Wiring GitHub Copilot CLI."""

from pathlib import Path

from memhooks.install import launcher, stopping
from memhooks.install.parts import NAME, TIMEOUT_SECONDS, Server, VersionedHooks
from memhooks.install.wiring import Wiring, folder_from

TITLE = "Copilot CLI"
# Spelt as Claude Code spells them, events come in the one shape that its settings get too. SERVER-TOOL is from MCP.
_MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PostToolUse": "Read|Edit|Write|Bash|Grep|Glob|.+-.+",
    "PostToolUseFailure": "Read|Bash",
    "PreCompact": "",
    "Stop": "",
}


def user_folder() -> Path:
    return folder_from("COPILOT_HOME", Path.home() / ".copilot")


def wiring(root: Path | None) -> Wiring:
    folder = root / ".github" if root else user_folder()
    hook = {
        "type": "command",
        "command": launcher.posix_command("copilot"),
        "powershell": launcher.powershell_command("copilot"),
        "timeoutSec": TIMEOUT_SECONDS,
    }
    matchers = stopping.with_edits(_MATCHERS, root, "PreToolUse", "Edit|Write")
    entries = {event: {**hook, "matcher": tools} if tools else hook for event, tools in matchers.items()}
    servers = folder / ("mcp.json" if root else "mcp-config.json")
    return Wiring(
        hooks=[VersionedHooks(folder / "hooks" / f"{NAME}.json", entries)],
        mcp=Server(servers, "mcpServers", launcher.mcp_server(user=not root)),
        gate="Copilot CLI runs a project's hooks only in a folder that you trust." if root else "",
    )
