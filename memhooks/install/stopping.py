"""The hook before an edit, which only `guard stop` needs. It is wired only then, so that nobody else waits for it."""

from pathlib import Path

from memhooks.core import config_file
from memhooks.core.config import config_path, load_settings
from memhooks.core.repo import find_repo


def is_wanted(root: Path | None) -> bool:
    """In the project at `root`, or with None in any of the user's."""
    if root:
        return load_settings(find_repo(str(root))).values.get("guard") == "stop"
    config = config_file.read(config_path())
    tables = (config.get("defaults", {}), *config.get("projects", {}).values())
    return any(table.get("guard") == "stop" for table in tables)


def with_edits(matchers: dict[str, str], root: Path | None, event: str, tools: str) -> dict[str, str]:
    if not is_wanted(root):
        return matchers
    return matchers | {event: "|".join(filter(None, [matchers.get(event), tools]))}
