"""Wiring Claude Code."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.install import launcher, stopping
from memhooks.install.changes import settings_text
from memhooks.install.documents import jsonc
from memhooks.install.documents.document import Document
from memhooks.install.documents.tree import DocumentError
from memhooks.install.parts import NAME, Hooks, Server, hook_groups
from memhooks.install.wiring import Obstacle, Wiring, comments_in, folder_from

TITLE = "Claude Code"
_MATCHERS = {
    "SessionStart": "",
    "UserPromptSubmit": "",
    "PreToolUse": "Agent|Task",
    "PostToolUse": "^(Read|Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell|Grep|Glob|mcp__.*)$",
    "PostToolUseFailure": "Read|Bash|PowerShell",
    "SubagentStart": "",
    "PreCompact": "",
    "Stop": "",
}


def user_folder() -> Path:
    return folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def wiring(root: Path | None) -> Wiring:
    settings = (root / ".claude" if root else user_folder()) / "settings.json"
    servers = root / ".mcp.json" if root else folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"
    note = "Claude Code reads a project's settings only when it starts in the root; --user covers subfolders too."
    matchers = stopping.with_edits(_MATCHERS, root, "PreToolUse", "Edit|MultiEdit|Write")
    return Wiring(
        hooks=[Hooks(settings, hook_groups("claude", matchers))],
        mcp=Server(servers, "mcpServers", launcher.mcp_server(user=not root)),
        note=note if root else "",
        inspect=_inspect,
    )


def wired_elsewhere(repo: Repo) -> Path | None:
    """Settings that wire us in a way that `install` does not: by the plugin, or by hand in the uncommitted ones."""
    local = Path(repo.root, ".claude/settings.local.json")
    for path in (local, local.with_name("settings.json"), user_folder() / "settings.json"):
        with suppress(MemHooksError, DocumentError):
            text = settings_text(path, repo)
            plugins = Document(text, jsonc.parse).get("enabledPlugins")
            has_plugin = isinstance(plugins, dict) and any(
                plugins[key] for key in plugins if key.startswith(f"{NAME}@")
            )
            if has_plugin or (path == local and Hooks(path, {}).removed(text) != text):
                return path
    return None


def _inspect(text: str) -> Iterator[Obstacle]:
    yield from comments_in(text)
    if Document(text, jsonc.parse).get("disableAllHooks"):
        yield Obstacle("turns all hooks off", "remove `disableAllHooks`")
