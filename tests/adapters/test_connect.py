import json
import tomllib

import pytest

from scripts.memory_servers.sample import SHOP
from tests.adapters.standins import Mem0Platform
from tests.adapters.stub import KEY, configure, found, hook_file
from tests.support import Project, write_config


@pytest.fixture
def saved(home):
    return lambda: tomllib.loads((home / ".config/memhooks/config.toml").read_text())


def connect(project, url, *arguments, **options):
    return project.run("connect", "mem0", "--url", url, *arguments, **options)


def test_it_checks_saves_keeps_local_and_serves_every_clone(project, stub, saved, tmp_path):
    path = write_config("# mine\n[defaults]\ndeadline = 30\n")
    project.git("remote", "add", "origin", "git@example.invalid:acme/shop.git")
    stub.answer = lambda call: found("Retry once.")
    connect(project, stub.url, "--bank", "shop", "--key-env", "MEMORY_SERVER_KEY")
    assert saved()["backends"] == {"mem0": {"kind": "mem0", "url": stub.url, "key_env": "MEMORY_SERVER_KEY"}}
    table = {"backends": ["local", "mem0"], "banks": ["shop"], "default_banks": {"mem0": "shop"}}
    assert saved()["projects"] == {"example.invalid/acme/shop": table}
    once = path.read_text()
    assert once.startswith("# mine\n") and KEY not in once and not project.git("status", "--short")
    project.run("connect", "mem0")
    assert path.read_text() == once

    clone = Project(tmp_path / "clone")
    clone.git("remote", "add", "origin", "https://example.invalid/acme/shop")
    assert clone.json("recall", "--prompt", "retries")["memories"][0]["text"] == "Retry once."


@pytest.mark.parametrize(("reply", "cause"), [(found(), "`shpo` holds no memories"), ((401, {}), "HTTP 401")])
def test_a_failed_check_saves_nothing(project, stub, home, saved, reply, cause):
    stub.answer = lambda call: reply
    assert cause in connect(project, stub.url, "--bank", "shpo", status=1).stderr
    assert not (home / ".config").exists()
    stub.calls.clear()
    connect(project, stub.url, "--bank", "shpo", "--no-check")
    assert saved()["backends"]["mem0"]["url"] == stub.url and not stub.calls


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["mem1"], "known: claude-mem"),
        (["local"], "needs no connection"),
        (["mem0", "--no-check"], "give it with --url"),
        (["mem0", "--url", "ftp://x"], "give an address"),
        (["mem0", "--key-env", KEY], "not the key"),
    ],
)
def test_wrong_usage_is_explained(project, arguments, cause):
    error = project.run("connect", *arguments, status=2).stderr
    assert cause in error and KEY not in error


def test_a_mem0_key_in_claudes_config_is_pointed_to_and_not_copied(project, home, saved):
    server = {"url": "https://mem0.invalid/mcp", "headers": {"Authorization": f"Token {KEY}"}}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"memory": server}}))
    project.git("remote", "add", "origin", "git@example.invalid:acme/shop.git")
    with Mem0Platform() as platform:
        platform.seed("acme-shop", SHOP)
        output = project.run("connect", "mem0", env={"MEM0_BASE_URL": platform.url}).stdout
        assert "~/.claude.json" in output and KEY not in output + str(saved())
        assert "retried only once" in project.run("recall", "--prompt", "failed payments").stdout


def test_a_repositorys_own_mcp_config_is_not_read(project, stub, saved):
    project.write(".mcp.json", json.dumps({"mcpServers": {"mem0": {"env": {"MEM0_API_KEY": "${HOME}"}}}}))
    connect(project, stub.url, "--no-check")
    assert saved()["backends"]["mem0"] == {"kind": "mem0", "url": stub.url}


URL = "https://memory.invalid"
HINDSIGHT = {"HINDSIGHT_API_URL": URL, "HINDSIGHT_API_TOKEN": KEY, "HINDSIGHT_BANK_ID": "b"}
HONCHO = {"endpoint": {"baseUrl": URL}, "peerName": "alice", "hosts": {"claude_code": {"workspace": "b"}}}
MEM0 = {"MEM0_BASE_URL": URL, "MEM0_USER_ID": "alice", "MEM0_PROJECT_ID": "b"}


@pytest.mark.parametrize(
    ("kind", "env", "file", "table", "bank"),
    [
        ("hindsight", HINDSIGHT, None, {"key_env": "HINDSIGHT_API_TOKEN"}, "b"),
        ("hindsight", {}, (".hindsight/coding-agent.json", {"apiUrl": URL}), {}, "coding-agent::project"),
        ("honcho", {}, (".honcho/config.json", HONCHO), {"peer": "alice"}, "b"),
        ("mem0", MEM0, None, {"user_id": "alice"}, "b"),
        ("OpenViking", {}, (".openviking/ovcli.conf", {"url": URL, "user": "alice"}), {"user": "alice"}, ""),
        ("claude_mem", {"CLAUDE_MEM_WORKER_PORT": "1"}, None, {"url": "http://127.0.0.1:1"}, "project"),
    ],
)
def test_existing_settings_are_found(project, home, saved, kind, env, file, table, bank):
    if file:
        Project(home, init=False).write(file[0], json.dumps(file[1]))
    project.run("connect", kind, "--no-check", env=env)
    name = kind.lower().replace("_", "-")
    assert saved()["backends"] == {name: {"kind": name, "url": URL, **table}}
    assert saved()["projects"][str(project.root)]["default_banks"] == {name: bank}


def test_a_key_does_not_follow_to_another_address(project, stub, home, saved):
    configure(URL)
    Project(home, init=False).write(".mem0/config.json", json.dumps({"platform": {"base_url": URL, "api_key": KEY}}))
    stub.answer = lambda call: found("Retry once.")
    connect(project, stub.url, "--bank", "shop")
    assert saved()["backends"]["mem0"] == {"kind": "mem0", "url": stub.url}
    assert KEY not in stub.everything_sent()


def test_a_second_server_of_a_kind_leaves_other_projects_alone(project, stub, saved, tmp_path):
    connect(Project(tmp_path / "other"), URL, "--no-check")
    for _ in range(2):
        connect(project, stub.url, "--no-check")
    assert {name: table["url"] for name, table in saved()["backends"].items()} == {"mem0": URL, "mem0-2": stub.url}
    hook_file(project, recall_queries=["retries"], backends={"mem0": {"top_k": 2}})
    project.run("recall")
    assert stub.calls[0].body["top_k"] == 2


def test_a_generic_table_is_connected_by_its_name_and_left_as_typed(project, stub, saved):
    table = f'[backends.wiki]  # ours\nkind = "generic"\nurl = "{stub.url}/{{bank}}"\nrequest = {{ q = "{{query}}" }}\n'
    path = write_config(table)
    project.run("connect", "wiki", "--bank", "shop")
    assert path.read_text().startswith(table) and stub.calls[0].path == "/shop"
    assert saved()["projects"][str(project.root)]["backends"] == ["local", "wiki"]
