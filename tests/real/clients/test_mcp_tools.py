"""Real clients that call MCP servers: another's file tool, and our own."""

import dataclasses
import json
import sys
from pathlib import Path

import pytest

from memhooks.install import parts
from memhooks.install.table import INSTALLERS
from tests.real.clients.harness import CLOSED_URL, converse
from tests.real.clients.story import MEMORY, PROMPT, TARGET
from tests.support import write_config

pytestmark = pytest.mark.real

CALLS = {
    "claude": "mcp__{server}__{tool}:{arguments}",
    "hermes": "mcp__{server}__{tool}:{arguments}",
    "codex": "exec:text(await tools.mcp__{server}__{tool}({arguments}))",
    "gemini": "mcp_{server}_{tool}:{arguments}",
    "opencode": "{server}_{tool}:{arguments}",
    "copilot": "{server}-{tool}:{arguments}",
}


def options(client, server):
    """Claude Code must be allowed the tools, and Codex told to wait for the server."""
    waiting = ["-c", f"mcp_servers.{server}.required=true", "-c", f"mcp_servers.{server}.startup_timeout_sec=60"]
    return {"claude": ["--allowedTools", f"mcp__{server}"], "codex": waiting}.get(client, [])


def call(client, server, tool, **arguments):
    return CALLS[client].format(server=server, tool=tool, arguments=json.dumps(arguments))


@pytest.mark.parametrize("client", CALLS)
def test_a_read_through_an_mcp_server_brings_the_memory(shop, client, monkeypatch):
    shop.run("install", client)
    words = [sys.executable, str(Path(__file__).with_name("file_server.py"))]
    entry = {"type": "local", "command": words} if client == "opencode" else {"command": words[0], "args": words[1:]}
    part = dataclasses.replace(INSTALLERS[client].wiring(None).mcp, server=entry)
    monkeypatch.setattr(parts, "NAME", "files")
    part.path.parent.mkdir(parents=True, exist_ok=True)
    part.path.write_text(part.added(part.path.read_text() if part.path.exists() else ""))
    step = call(client, "files", "show", path=f"$PROJECT/{TARGET}")
    talk = converse(client, shop.root, [PROMPT], [step], arguments=options(client, "files"))
    assert "def charge" in talk.sent[-1]
    assert [text.count(MEMORY) for text in talk.sent] == [0, 1]


@pytest.mark.parametrize("client", ["codex", "gemini", "hermes", "copilot"])
def test_a_backends_key_reaches_our_server(project, client):
    """This key is refused before any request, in words that differ from those for a missing one."""
    backend = f'kind = "mem0"\nurl = "{CLOSED_URL}"\nkey_env = "TEAM_API_KEY"\n'
    write_config(f'[defaults]\ndeadline = 30\nbackends = ["team"]\n[backends.team]\n{backend}')
    project.run("install", client, "--user", "--mcp")
    step = call(client, "memhooks", "search", query="gateway retries")
    talk = converse(
        client, project.root, ["ok"], [step], arguments=options(client, "memhooks"), env={"TEAM_API_KEY": "clé"}
    )
    assert [("character that cannot be sent" in text) for text in talk.sent] == [False, True]
