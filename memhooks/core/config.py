"""Which project a repository is, and the user's settings for it, read from a plain-data cache of the config file."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.deadline import DEFAULT_SECONDS
from memhooks.core.glance import once_in_a_hook
from memhooks.core.identity import Identity
from memhooks.core.repo import Repo, find_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LOCAL = "local"
UNCLEAR = "unclear"  # what `enabled` reads as where the user may have meant to switch us off
_MAX_LOCAL_CLONE_DEPTH = 5


class Settings:
    """`[defaults]` overlaid by the project's own table."""

    def __init__(self, project: str, values: dict[str, Any], servers: dict[str, Any], warnings: list[str]) -> None:
        self.project = project
        self.values = values  # the merged table, for keys that only one feature reads
        self.servers: dict[str, dict[str, Any]] = servers  # every `[backends.NAME]`
        self.models: list[dict[str, Any]] = values.get("models", [])  # `[summaries]`, and then its fallbacks
        self.warnings = warnings
        self.is_paused = values.get("enabled") == UNCLEAR
        # None: on wherever there is a hook file.
        self.enabled: bool | None = False if self.is_paused else values.get("enabled")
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
    identity = identity_of(repo)
    names = identity.names
    if with_tables := [name for name in names if name in config.get("projects", {})]:
        identity.keep(with_tables)
    values = dict(config.get("defaults", {}))
    for name in reversed(names):
        values.update(config.get("projects", {}).get(name, {}))
    return Settings(names[0], values, config.get("backends", {}), list(config.get("warnings", [])))


def project_ids(repo: Repo) -> list[str]:
    """The project's names, best first: its remote as `host/owner/name`, earlier names, and the main checkout's path.

    Worktrees and clones share the first. The rest keep what was stored before the remote or the folder changed.
    """
    return identity_of(repo).names


@once_in_a_hook
def identity_of(repo: Repo, depth: int = _MAX_LOCAL_CLONE_DEPTH) -> Identity:
    folder, url = main_checkout(repo), _remote_url(repo) if depth else ""
    # As git reads it. A committed link named `host:owner` must not make an address pass for a folder.
    is_path = ":" not in url.partition("/")[0] or os.path.isabs(url) or url.startswith("file://")
    source = os.path.join(folder, url.removeprefix("file://"))
    if not (url and is_path and os.path.isdir(source)):
        return Identity(repo, folder, url and _remote_name(url))
    is_bare = not os.path.exists(os.path.join(source, ".git")) and os.path.isfile(os.path.join(source, "HEAD"))
    origin = Repo(os.path.realpath(source), os.path.realpath(source)) if is_bare else find_repo(source)
    return Identity(repo, folder, sources=identity_of(origin, depth - 1).names)


def main_checkout(repo: Repo) -> str:
    """The directory that a linked worktree belongs to; for any other, the root."""
    if not repo.common_dir or repo.common_dir == repo.git_dir:
        return repo.root
    parent, name = os.path.split(repo.common_dir)
    return parent if name == ".git" else repo.common_dir


def _read(path: str) -> dict[str, Any]:
    from memhooks.core import config_file

    return config_file.read(path)


def _remote_url(repo: Repo) -> str:
    """The URL of `origin`, or else of the first remote."""
    if not repo.common_dir:
        return ""
    try:
        with open(os.path.join(repo.common_dir, "config"), encoding="utf-8", errors="replace") as file:
            lines = file.readlines()
    except OSError:
        return ""
    urls: dict[str, str] = {}
    section = ""
    for line in map(str.strip, lines):
        key, _, value = line.partition("=")
        if line.startswith("["):
            section = line[1:].partition("]")[0]
        elif section.startswith("remote ") and key.strip().lower() == "url":
            urls.setdefault(section, value.strip().strip('"').replace("\\\\", "\\"))
    return urls.get('remote "origin"') or next(iter(urls.values()), "")


def _remote_name(url: str) -> str:
    """One spelling for the SSH and HTTPS forms of an address, with no user, token or port."""
    _, is_url, rest = url.partition("://")
    host, _, path = rest.partition("/") if is_url else url.partition(":")
    host = host.rpartition("@")[2].partition(":")[0]
    return f"{host}/{path.strip('/')}".rstrip("/").removesuffix(".git").lower()
