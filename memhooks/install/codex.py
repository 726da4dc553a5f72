"""Wiring Codex."""

from pathlib import Path

from memhooks.install import launcher, stopping, variables
from memhooks.install.parts import Hooks, TomlServer, hook_groups
from memhooks.install.wiring import Wiring, comments_in, folder_from

TITLE = "Codex"
_MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": ".*spawn_agent",
    "PostToolUse": "Bash|apply_patch|mcp__.*",
    "SubagentStart": "",
    "PreCompact": "",
    "Stop": "",
}


def user_folder() -> Path:
    return folder_from("CODEX_HOME", Path.home() / ".codex")


def wiring(root: Path | None) -> Wiring:
    folder = root / ".codex" if root else user_folder()
    steps = "trust this project, and approve them under /hooks" if root else "and approve them under /hooks"
    matchers = stopping.with_edits(_MATCHERS, root, "PreToolUse", "apply_patch")
    return Wiring(
        hooks=[Hooks(folder / "hooks.json", hook_groups("codex", matchers))],
        mcp=TomlServer(folder / "config.toml", "mcp_servers", launcher.mcp_server(user=not root), variables.needed()),
        gate=f"Codex silently skips hooks until you trust them: start `codex`, {steps}.",
        reads_bom=False,
        inspect=comments_in,
    )
