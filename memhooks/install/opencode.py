"""Wiring OpenCode, which loads any file in its plugins folder."""

from functools import partial
from pathlib import Path

from memhooks.install import launcher, stopping
from memhooks.install.documents import jsonc
from memhooks.install.parts import OwnFile, Server, shipped
from memhooks.install.wiring import Wiring, folder_from

TITLE = "OpenCode"


def user_folder() -> Path:
    return folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def wiring(root: Path | None) -> Wiring:
    plugin = (root / ".opencode" if root else user_folder()) / "plugins" / "memhooks.js"
    config = (root or user_folder()) / "opencode.jsonc"
    server = {"type": "local", "command": launcher.mcp_words(user=not root)}
    parse = partial(jsonc.parse, trailing_commas=True)
    script = shipped("opencode/memhooks.js")
    if stopping.is_wanted(root):
        script = script.replace("const STOPS_EDITS = false", "const STOPS_EDITS = true")
    return Wiring(
        hooks=[OwnFile(plugin, script)],
        mcp=Server(config if config.exists() else config.with_suffix(".json"), "mcp", server, parse),
    )
