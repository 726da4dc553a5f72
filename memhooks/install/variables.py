"""The variables that `memhooks mcp` needs. Codex, Gemini CLI and Hermes withhold them unless its entry names them."""

import os
from pathlib import Path

from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo

_FOLDERS = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def needed() -> list[str]:
    """Those that hold the keys of the user's backends, and those that move our folders."""
    servers = load_settings(find_repo(str(Path.cwd()))).servers.values()
    keys = sorted({str(server["key_env"]) for server in servers if server.get("key_env")})
    return [*keys, *filter(os.environ.get, _FOLDERS)]


def references() -> dict[str, str]:
    """An `env` table that the runtime fills in when it starts the server, so that no value is written down."""
    return {name: f"${{{name}}}" for name in needed()}
