"""Wiring Claude Code."""

from collections.abc import Iterator
from pathlib import Path

from memhooks.install import launcher
from memhooks.install.base import Obstacle, Wiring, comments_in, folder_from
from memhooks.install.documents import jsonc
from memhooks.install.documents.document import Document
from memhooks.install.parts import Hooks, Server, hook_groups

TITLE = "Claude Code"
_MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Agent|Task",
    "PostToolUse": "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|Grep|Glob",
    "PostToolUseFailure": "Read|Bash",
    "SubagentStart": "",
    "PreCompact": "",
    "Stop": "",
}


def user_folder() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def wiring(root: Path | None) -> Wiring:
    settings = (root / ".claude" if root else user_folder()) / "settings.json"
    servers = root / ".mcp.json" if root else folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    notes = ["Claude Code reads a project's settings only when it starts in the root; --user covers subfolders too."]
    return Wiring(
        hooks=[Hooks(settings, hook_groups("claude", _MATCHERS))],
        mcp=Server(servers, "mcpServers", launcher.mcp_server(user=not root)),
        notes=notes if root else [],
        inspect=_inspect,
    )


def _inspect(text: str) -> Iterator[Obstacle]:
    yield from comments_in(text)
    if Document(text, jsonc.parse).get("disableAllHooks"):
        yield Obstacle("turns all hooks off", "remove `disableAllHooks`")
