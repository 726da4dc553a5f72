"""The user's settings for one project, read from a plain-data cache of the config file."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.deadline import DEFAULT_SECONDS
from memhooks.core.project import project_ids

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from memhooks.core.repo import Repo

LOCAL = "local"


class Settings:
    """`[defaults]` overlaid by the project's own table."""

    def __init__(self, project: str, values: dict[str, Any], servers: dict[str, Any], warnings: list[str]) -> None:
        self.project = project
        self.values = values  # the merged table, for keys that only one feature reads
        self.servers: dict[str, dict[str, Any]] = servers  # every `[backends.NAME]`
        self.warnings = warnings
        self.enabled: bool | None = values.get("enabled")  # None: on wherever there is a hook file
        self.backends: list[str] = values.get("backends", [LOCAL])
        self.banks: list[str] = values.get("banks", [])
        self.sensitivities: list[str] | None = values.get("sensitivities")  # None: all
        self.anchors: str | None = values.get("anchors")
        self.capture: bool = values.get("capture", False)
        self.deadline: float = values.get("deadline", DEFAULT_SECONDS)
        self.conversation_tokens: int = values.get("conversation_tokens", 12_000)


def config_path() -> str:
    return os.path.join(state.user_dir("config"), "config.toml")


def load_settings(repo: Repo) -> Settings:
    """Never fails: what is wrong with the file comes back in `warnings`."""
    path = config_path()
    config: dict[str, Any] = {}
    if os.path.exists(path):
        # The cache names URLs, so it lives with the user and never in a repository.
        config = state.cached(os.path.join(state.user_dir("cache"), "config"), path, lambda: _read(path))
    names = project_ids(repo)
    values = dict(config.get("defaults", {}))
    for name in reversed(names):
        values.update(config.get("projects", {}).get(name, {}))
    return Settings(names[0], values, config.get("backends", {}), list(config.get("warnings", [])))


def _read(path: str) -> dict[str, Any]:
    from memhooks.core import config_file

    return config_file.read(path)
