"""An MCP tool as a backend: through the official SDK in a command, and through our own small client in a hook."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from examples.agent import Agent
from memhooks import api
from scripts.memory_servers.server import Server
from tests.adapters.stub import KEY, hook_file, raw
from tests.adapters.test_faults import FAULTS
from tests.support import write_config

WIKI = [sys.executable, str(Path(__file__).with_name("mcp_wiki.py"))]


def use(table, deadline=60):
    write_config(f'[defaults]\nbackends = "wiki"\ndeadline = {deadline}\n[backends.wiki]\nkind = "generic"\n{table}')


class Wiki(Server):
    kind = "wiki"

    def start(self):
        self.launch([*WIKI, self.port], {}, "/health")


@pytest.fixture(scope="module")
def wiki():
    with Wiki() as server:
        yield server


@pytest.mark.parametrize("tool", ["structured", "json_text", "prose", "resource"])
def test_an_mcp_tool_over_http(project, wiki, tool, either_path):
    use(f'url = "{wiki.url}/mcp"\ntool = "{tool}"')
    hook_file(project, recall_queries=["retries", "tokens"])
    assert [memory["text"] for memory in api.recall(cwd=project.root)["memories"]] == ["About retries", "About tokens"]


def test_an_unknown_tool_is_named(project, wiki, either_path):
    use(f'url = "{wiki.url}/mcp"\ntool = "serach"')
    assert "serach" in api.recall("retries", cwd=project.root)["warnings"][0]


def test_an_mcp_server_is_started_at_home_with_its_key(project, home, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    use(f'command = {json.dumps(WIKI)}\ntool = "structured"\nkey_env = "MY_KEY"\nenv = {{WIKI_KEY = "{{key}}"}}')
    hook_file(project, recall_queries=["retries", "tokens"])
    memories = project.json("recall")["memories"]
    assert [memory["text"] for memory in memories] == ["About retries", "About tokens"]
    assert (memories[0]["source"], memories[0]["title"]) == (str(home), "[redacted]")


@pytest.mark.parametrize(
    ("command", "deadline", "cause"),
    [
        (WIKI, 60, "ended without answering"),
        ([sys.executable, "-c", ""], 4, "ended without answering"),
        (["no-such-program"], 1, "cannot start `no-such-program`"),
        (["no-such-program"], 60, "cannot start `no-such-program`"),
        ([sys.executable, "-c", "import time; time.sleep(600)"], 1, "timed out"),
    ],
)
def test_a_failing_mcp_server_is_named(project, command, deadline, cause):
    use(f'command = {json.dumps(command)}\ntool = "dies"', deadline)
    assert cause in project.run("recall", "--prompt", "retries", status=1).stderr


def test_a_server_that_ignores_the_end_of_its_input_is_ended(project, tmp_path):
    script = "import os, sys, time; print(os.getpid(), file=open(sys.argv[1], 'w'), flush=True); time.sleep(600)"
    use(f'command = {json.dumps([sys.executable, "-c", script, str(tmp_path / "pid")])}\ntool = "any"', 8)
    assert "timed out" in project.run("recall", "--prompt", "retries", status=1).stderr
    assert subprocess.run(["ps", "-p", (tmp_path / "pid").read_text().strip()], capture_output=True).returncode


def test_a_hook_answers_the_ping_of_a_server_that_it_started(project):
    use(f'command = {json.dumps(WIKI)}\ntool = "pings"')
    hook_file(project, recall_queries=["retries"])
    assert "About retries" in Agent(project.root).prompt("ok")


@pytest.mark.parametrize(("route", "tool"), [("new", "prose"), ("old", "pings"), ("forgetful", "prose")])
def test_either_revision_a_ping_and_a_lost_session(project, wiki, route, tool, either_path):
    use(f'url = "{wiki.url}/{route}"\ntool = "{tool}"')
    pack = api.recall("retries", cwd=project.root)
    assert (pack["warnings"], [memory["text"] for memory in pack["memories"]]) == ([], ["About retries"])


def test_a_result_without_text_is_not_taken_for_nothing_found(project, wiki, either_path):
    use(f'url = "{wiki.url}/mcp"\ntool = "picture"')
    assert "no text was found" in api.recall("retries", cwd=project.root)["warnings"][0]


@pytest.mark.parametrize("fault", ["401", "404", "429", "500", "redirect", "not http"])
def test_a_fault_over_http_is_named(project, stub, fault, either_path, capfd):
    reply, cause = FAULTS[fault]
    stub.answer = lambda call: reply(stub)
    use(f'url = "{stub.url}/mcp"\ntool = "any"\nkey_env = "MEMORY_SERVER_KEY"')
    [warning] = api.recall("retries", cwd=project.root)["warnings"]
    assert cause in warning and KEY[:8] not in warning and not capfd.readouterr().err
    assert {(call.path, call.headers["Authorization"]) for call in stub.calls} == {("/mcp", f"Bearer {KEY}")}


def test_an_oversized_reply_is_named(project, stub, either_path):
    stub.answer = lambda call: raw(200, b" " * (9 << 20), "Content-Type: application/json")
    use(f'url = "{stub.url}"\ntool = "any"')
    assert "8 MiB" in api.recall("retries", cwd=project.root)["warnings"][0]


def test_a_refused_connection_is_named(project, either_path):
    with socket.socket() as held:  # bound, so that the port is ours, but not listening
        held.bind(("127.0.0.1", 0))
        use(f'url = "http://127.0.0.1:{held.getsockname()[1]}"\ntool = "any"')
        assert "cannot connect to" in api.recall("retries", cwd=project.root)["warnings"][0]
