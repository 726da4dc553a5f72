"""Wiring Gemini CLI."""

from collections.abc import Iterator
from pathlib import Path

from memhooks.install import launcher, stopping, variables
from memhooks.install.documents import jsonc
from memhooks.install.documents.document import Document
from memhooks.install.parts import TIMEOUT_SECONDS, Hooks, Server, hook_groups
from memhooks.install.wiring import Obstacle, Wiring, folder_from

TITLE = "Gemini CLI"
_MATCHERS = {
    "SessionStart": "",
    "BeforeAgent": "",
    "BeforeTool": "invoke_agent",
    "AfterTool": "read_file|read_many_files|replace|write_file|run_shell_command|grep_search|glob|list_directory"
    "|invoke_agent|mcp_.*",
    "AfterAgent": "",
}


def user_folder() -> Path:
    return folder_from("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def wiring(root: Path | None) -> Wiring:
    settings = (root / ".gemini" if root else user_folder()) / "settings.json"
    note = "Gemini CLI reads a project's settings only when it starts in the root; --user covers subfolders too."
    matchers = stopping.with_edits(_MATCHERS, root, "BeforeTool", "replace|write_file")
    return Wiring(
        hooks=[Hooks(settings, hook_groups("gemini", matchers, timeout=TIMEOUT_SECONDS * 1000))],  # milliseconds
        mcp=Server(settings, "mcpServers", launcher.mcp_server(user=not root), env=variables.references()),
        gate="Gemini CLI runs hooks only in a folder that you trust: start `gemini` here and say so.",
        note=note if root else "",
        reads_bom=False,
        inspect=_inspect,
    )


def _inspect(text: str) -> Iterator[Obstacle]:
    if Document(text, jsonc.parse).get("hooksConfig", "enabled") is False:
        yield Obstacle("turns all hooks off", "remove `hooksConfig.enabled`")
