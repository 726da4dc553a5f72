"""Finding what the user has set up already for a memory system: its address, bank, and where its key is kept.

Only the environment and files in the user's home are read. A repository's files could name any address.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from memhooks.core.config import main_checkout, project_ids
from memhooks.core.repo import Repo
from memhooks.remote.keys import document, value_at

HOSTED = {"mem0": "https://api.mem0.ai", "honcho": "https://api.honcho.dev"}

_SELF_HOSTED = {"hindsight": "http://localhost:8888", "openviking": "http://localhost:1933"}
# For each kind: a setting of ours, and the variables that its own tools read for it.
_VARIABLES = {
    "hindsight": {
        "url": "HINDSIGHT_API_URL",
        "key": "HINDSIGHT_API_KEY HINDSIGHT_API_TOKEN",
        "bank": "HINDSIGHT_BANK_ID",
    },
    "honcho": {
        "url": "HONCHO_URL HONCHO_BASE_URL",
        "key": "HONCHO_API_KEY",
        "bank": "HONCHO_WORKSPACE_ID",
        "peer": "HONCHO_PEER_ID",
    },
    "mem0": {
        "url": "MEM0_BASE_URL",
        "key": "MEM0_API_KEY",
        "user": "MEM0_USER_ID",
        "app": "MEM0_PROJECT_ID MEM0_APP_ID",
    },
    "openviking": {
        "url": "OPENVIKING_URL",
        "key": "OPENVIKING_API_KEY",
        "account": "OPENVIKING_ACCOUNT",
        "user": "OPENVIKING_USER",
    },
}
# The same for their files, with dotted paths in place of variables.
_FILES = {
    "hindsight": {
        "~/.hindsight/coding-agent.json": {"url": "apiUrl", "key": "apiToken", "bank": "bankId"},
        "~/.hindsight/claude-code.json": {"url": "hindsightApiUrl", "key": "hindsightApiToken", "bank": "bankId"},
        "~/.hindsight/config": {"url": "api_url", "key": "api_key"},
    },
    "honcho": {
        "~/.honcho/config.json": {
            "url": "endpoint.baseUrl environmentUrl",
            "key": "apiKey",
            "bank": "hosts.claude_code.workspace",
            "peer": "peerName",
        }
    },
    "mem0": {
        "~/.mem0/config.json": {
            "url": "platform.base_url",
            "key": "platform.api_key",
            "user": "defaults.user_id",
            "app": "defaults.app_id",
        }
    },
    "openviking": {"~/.openviking/ovcli.conf": {"url": "url", "key": "api_key", "account": "account", "user": "user"}},
}
_CLAUDE_FILES = ("~/.claude.json", "~/.claude/settings.json", "~/.claude/mcp.json", "~/.claude/.mcp.json")
_VARIABLE_IN_TEXT = re.compile(r"\$\{?([A-Za-z_]\w*)", re.ASCII)
KEY_SETTINGS = ("key_env", "key_file", "key_at")


@dataclass(frozen=True)
class Found:
    """Settings for `[backends.NAME]`, with `bank` among them if one was found. A key is only pointed to."""

    origin: str
    settings: dict[str, Any]


def discover(kind: str, repo: Repo, url: str | None, bank: str | None) -> tuple[dict[str, Any], list[str]]:
    """The settings that go with `url`, or else with the first address found; and where they came from."""
    sources = [found for found in _sources(kind, repo) if found.settings]
    url = url or next((found.settings["url"] for found in sources if "url" in found.settings), None)
    settings: dict[str, Any] = {"url": url} if url else {}
    origins = []
    for found in sources:
        if not is_same_address(found.settings.get("url", url), url):
            continue  # a key that is kept beside another address is for that address
        taken = [*settings, *(KEY_SETTINGS if settings.keys() & KEY_SETTINGS else ())]
        origins.append(found.origin)
        settings |= {name: value for name, value in found.settings.items() if name not in taken}
    if not url and (usual := _SELF_HOSTED.get(kind) or (HOSTED.get(kind) if settings.keys() & KEY_SETTINGS else None)):
        settings["url"] = usual
    return (_with_mem0_scope(settings, repo, bank) if kind == "mem0" else settings), origins


def is_same_address(one: str | None, other: str | None) -> bool:
    return (one or "").rstrip("/") == (other or "").rstrip("/")


def _sources(kind: str, repo: Repo) -> Iterator[Found]:
    if kind == "claude-mem":
        yield _claude_mem_worker()
    variables = {
        setting: next(filter(os.environ.get, names.split()), "") for setting, names in _VARIABLES.get(kind, {}).items()
    }
    key = {"key_env": name} if (name := variables.pop("key", "")) else {}
    yield Found("the environment", {setting: os.environ[name] for setting, name in variables.items() if name} | key)
    for path, places in _FILES.get(kind, {}).items():
        yield _in_file(path, places)
    if kind == "mem0":
        for path in _CLAUDE_FILES:
            yield Found(path, next(_mem0_keys_of_claude(path, repo), {}))


def _in_file(path: str, places: dict[str, str]) -> Found:
    content = document(path)
    settings: dict[str, Any] = {}
    for setting, choices in places.items():
        for steps in (choice.split(".") for choice in reversed(choices.split())):
            if (value := value_at(content, steps)) and isinstance(value, str):
                settings |= {"key_file": path, "key_at": steps} if setting == "key" else {setting: value}
    return Found(path, settings)


def _mem0_keys_of_claude(path: str, repo: Repo) -> Iterator[dict[str, Any]]:
    content = document(path)
    places = [["env", "MEM0_API_KEY"]]
    for parent in (["projects", main_checkout(repo), "mcpServers"], ["mcpServers"]):
        servers = value_at(content, parent)
        for name, server in servers.items() if isinstance(servers, dict) else ():
            places.append([*parent, name, "env", "MEM0_API_KEY"])
            if "mem0" in f"{name} {value_at(server, ['url'])}".lower():
                places.append([*parent, name, "headers", "Authorization"])
    for steps in places:
        if (value := value_at(content, steps)) and isinstance(value, str):
            variable = _VARIABLE_IN_TEXT.search(value)
            yield {"key_env": variable[1]} if variable else {"key_file": path, "key_at": steps}


def _with_mem0_scope(settings: dict[str, Any], repo: Repo, bank: str | None) -> dict[str, Any]:
    """mem0's coding plug-in keeps a project under `app_id`: a name that the user mapped, or else `owner-name`."""
    user, app = settings.pop("user", None), settings.pop("app", None)
    if bank:
        return settings
    app = app or value_at(document("~/.mem0/project_map.json"), [main_checkout(repo)])
    if isinstance(app, str):
        return settings | {"bank": app} | ({"user_id": user} if user else {})
    project = project_ids(repo)[0]
    slug = None if os.path.isabs(project) else "-".join(project.split("/")[1:][-2:])
    return settings | ({"bank": user or slug} if user or slug else {})


def _claude_mem_worker() -> Found:
    path = os.path.join(os.environ.get("CLAUDE_MEM_DATA_DIR", "~/.claude-mem"), "settings.json")
    content = document(path)

    def setting(name: str, usual: object) -> object:
        return os.environ.get(name) or value_at(content, [name]) or usual

    port = setting("CLAUDE_MEM_WORKER_PORT", 37700 + os.getuid() % 100 if hasattr(os, "getuid") else 37777)
    return Found("claude-mem's settings", {"url": f"http://{setting('CLAUDE_MEM_WORKER_HOST', '127.0.0.1')}:{port}"})
