"""Each command, flag, JSON key, MCP tool, viewer route and API name of the release still works. More may be added."""

import json
import shlex
import signal
import socket
import subprocess
from typing import NamedTuple

import httpx
import pytest

from memhooks import api
from memhooks_adapters import base
from tests.compatibility.frozen import key_paths, parameters, surface
from tests.serve import with_client
from tests.support import MEMHOOKS

SURFACE = surface()
IDS = SURFACE["ids"]
LESSON = "locks a merchant out"
CUE = "Why do refunds skip the queue?"
BILLING, AUTH, CONFIG = "billing/MEMHOOKS.md", "auth/MEMHOOKS.md", "~/.config/memhooks/config.toml"


class Step(NamedTuple):
    """A command line, and what its output, or else `file`, then `has` and `lacks`."""

    line: str
    has: str = ""
    lacks: str = ""
    file: str = ""
    status: int | None = 0
    stdin: str = ""


STORIES = {
    "setting up": [
        Step("init . --local --anchors off", has='anchors = "off"', file=CONFIG),
        Step("index", has="9"),
        Step("doctor --format text", has="claude", status=None),
        Step("capture off", lacks="capture = true", file=CONFIG),
        Step("capture on", has="capture = true", file=CONFIG),
        Step("connect mem0 --url $server --bank till --key-env TILL_KEY --no-check", has="TILL_KEY", file=CONFIG),
        Step("recall --dry-run --prompt 'Why two attempts?'", has="mem0"),
        *(Step(f"completion {shell}", has="consolidate") for shell in ("bash", "zsh", "tcsh", "fish", "powershell")),
    ],
    "installing": [
        Step("uninstall claude --user --dry-run", has="hook claude", file="~/.claude/settings.json"),
        Step("uninstall claude --user", lacks="hook claude", file="~/.claude/settings.json"),
        Step("install claude --user --dry-run", lacks="hook claude", file="~/.claude/settings.json"),
        Step("install claude --user --mcp", has="hook claude", file="~/.claude/settings.json"),
        Step("install codex", has="hook codex", file=".codex/hooks.json"),
        Step("install gemini", has="hook gemini", file=".gemini/settings.json"),
        Step("install hermes", has="hook hermes", file="~/.hermes/config.yaml"),
        Step("install opencode", has="memhooks", file=".opencode/plugins/memhooks.js"),
    ],
    "recalling": [
        Step("recall --prompt 'more attempts' --role reviewer --format text billing/charge.py:1-9", has=LESSON),
        Step("pack --prompt 'more attempts' --role reviewer --min-score 0.1 billing/charge.py", has=LESSON),
        Step("pack", stdin='{"title": "more attempts", "files": ["billing/charge.py"]}', has=LESSON),
        Step("pack --prompt 'more attempts' billing/charge.py --into WORKER.md", has=LESSON, file="WORKER.md"),
        Step("explain billing --role reviewer --format human", has=CUE),
        Step("explain --tree --format text", has="billing"),
    ],
    "looking up": [
        Step("search queue --type decision --path billing --detail summary --limit 1", has="voids", lacks="nightly"),
        Step("search --since 2025-03-11 --until 2025-03-11 --format text", has="Postmortem", lacks="Revert"),
        Step("search postmortem --detail ids_only", has="63af3862", lacks="customers"),
        Step("timeline 63af3862 --count 1 --format text", has="Send the order id", lacks="clock skew"),
        Step("show 63af3862 docs/adr/0001-integer-cents.md --format text", has="replies were lost"),
    ],
    "maintaining": [
        Step(
            "note --query 'Who audits payouts?' --cwd billing --path charge.py --priority 0.4 --role auditor "
            """--entity Payout --resource docs/runbook.md --tag audit --backends '{"mem0": {"top_k": 2}}'""",
            has="Who audits payouts?",
            file=BILLING,
        ),
        Step("recall billing --role auditor --format json", has="Who audits payouts?"),
        Step("recall billing --role tester --format json", lacks="Who audits payouts?"),
        Step(f"remove --query '{CUE}' --cwd billing --dry-run", has=CUE, file=BILLING),
        Step(f"remove '{CUE}' --path billing", lacks=CUE, file=BILLING),
        Step("validate --all --recall --strict --format github", has="::warning", status=1),
        Step("validate auth --recall --format human", has=AUTH),
        Step("suggest billing --write --format text", has="attempts", file=BILLING),
    ],
    "remembering": [
        Step(
            "remember 'Refunds take the express lane.' --type pattern --importance critical --path billing "
            "--tag money --supersedes $shared"
        ),
        Step("search express --type pattern", has="express lane"),
        Step("remember - --personal", stdin="The staging till is called Quince."),
        Step("remember --personal 'The staging till is called Quince, always.'"),
        Step("consolidate --dry-run", has="Quince"),
        Step("consolidate --yes"),
        Step("consolidate -y", lacks="Quince"),
        Step("forget $personal"),
        Step("search Marzipan", lacks="sandbox"),
    ],
}
# Lines that need more than a Step can say. The tests below run them.
PRUNE = ["prune auth --dry-run", "prune --all"]
MERGE = "merge-driver base.md ours.md theirs.md --marker-size 9"
VIEW = "view --no-browser --port"
SERVED = ["mcp", "hook", "event"]


@pytest.mark.parametrize("story", STORIES)
def test_commands(run, shop, home, story):
    for step in STORIES[story]:
        text = run(step.line, step.status, step.stdin)
        if step.file:
            path = shop.root / step.file.replace("~", str(home))
            text = path.read_text() if path.exists() else ""
        assert step.has in text, step.line
        assert not step.lacks or step.lacks not in text, step.line


def test_no_command_or_flag_is_left_untried():
    lines = [*(step.line for steps in STORIES.values() for step in steps), *PRUNE, MERGE, VIEW, *SERVED]
    tried = {(words[0], word) for words in map(shlex.split, lines) for word in words}
    assert {(name, word) for name, flags in SURFACE["flags"].items() for word in (name, *flags)} - tried == set()


def test_event_anchors_an_edit_and_prune_drops_it(run, shop):
    added = shop.write("auth/kiosks.py", "RETIRED = {7}\n")
    edit = {"hook_event_name": "post_tool_call", "tool_name": "write_file", "tool_input": {"path": "auth/kiosks.py"}}
    shop.run("event", stdin=json.dumps(edit))
    added.unlink()
    for line, is_kept in zip(PRUNE, (True, False), strict=True):
        run(line)
        assert ("auth/kiosks.py" in (shop.root / AUTH).read_text()) == is_kept


def test_the_merge_driver_says_what_git_listens_for(run, shop):
    for name in ("base", "ours", "theirs"):
        shop.write(f"{name}.md", f"---\n---\nGuidance of {name}.\n")
    assert run(MERGE, status=1).startswith("conflicts")
    assert "<" * 9 in (shop.root / "ours.md").read_text()


def test_json_keys(run):
    for line, keys in SURFACE["json"].items():
        assert set(keys) - key_paths(json.loads(run(f"{line} --format json", status=None))) == set(), line


def test_mcp_tools(shop, tmp_path):
    kept = {"text": "Tills reboot at four.", "type": "pattern", "importance": "low", "paths": ["auth"]}
    kept |= {"tags": ["tills"], "supersedes": [IDS["personal"]], "personal": True}
    filters = {"type": "decision", "paths": ["billing"], "since": "2020-01-01", "until": "2999-01-01"}
    calls = {
        "recall": ({"paths": ["billing/charge.py:1-9"], "prompt": "more attempts"}, LESSON),
        "search": ({"query": "refunds", "detail": "detailed", "limit": 3, **filters}, "voids"),
        "timeline": ({"id": "63af3862", "count": 1}, "Send the order id"),
        "get": ({"ids": [IDS["journal"]], "offset": 0}, "Zanzibar"),
        "status": ({}, str(shop.root)),
        "note": ({"question": "Why are kiosks trusted?", "path": "auth"}, AUTH),
        "remember": (kept, "personal"),
        "forget": ({"id": IDS["shared"]}, IDS["shared"]),
    }
    assert {name: set(call[0]) for name, call in calls.items()} == {
        name: set(arguments) for name, arguments in SURFACE["tools"].items()
    }

    async def talk(client):
        offered = {tool.name: tool.input_schema.get("properties", {}) for tool in (await client.list_tools()).tools}
        return offered, {name: await client.call_tool(name, arguments) for name, (arguments, _) in calls.items()}

    offered, results = with_client(tmp_path, talk, str(shop.root))
    for name, (arguments, expected) in calls.items():
        assert set(arguments) <= set(offered[name])  # an unknown argument would be ignored in silence
        assert not results[name].is_error and expected in results[name].content[0].text, results[name]


def test_viewer_routes(shop):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen([MEMHOOKS, *VIEW.split(), str(port)], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert f":{port}" in process.stdout.readline()
            with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as web:
                assert "<html" in web.get("/").text
                for view, keys in SURFACE["views"].items():
                    assert set(keys) - key_paths(web.get(f"/api/{view}").json()) == set(), view
        finally:
            process.send_signal(signal.SIGINT)


@pytest.mark.parametrize("name", SURFACE["api"])
def test_api_signatures_take_the_same_calls(name):
    old, new = SURFACE["api"][name], parameters(getattr(api, name))
    by_position = [parameter for parameter in old if parameter[1] != "KEYWORD_ONLY"]
    assert new[: len(by_position)] == by_position
    assert [parameter for parameter in old if parameter not in new] == []
    assert [parameter for parameter in new if parameter not in old and "_empty" in parameter[2]] == []


def test_api_functions(shop):
    route = api.route("billing/charge.py", roles=["reviewer"])
    assert set(SURFACE["json"]["explain billing/charge.py"]) - key_paths(route) == set()
    pack = api.recall("more attempts", ["charge.py:1-9"], cwd=shop.root / "billing", roles=["reviewer"])
    assert set(SURFACE["json"]["recall --prompt attempts billing/charge.py"]) - key_paths(pack) == set()
    assert LESSON in pack["text"]
    with pytest.raises(api.MemHooksError):
        api.recall(paths=["billing/charge.py:9-2"])


def test_api_types():
    for name in ("Backend", "BackendError", "Memory", "Request"):
        assert getattr(api, name) is getattr(base, name)
    assert issubclass(api.BackendError, Exception) and callable(api.Backend.search)
    request, memory = api.Request("why").replace(limit=3), api.Memory("a1", "because", tags=["money"])
    assert (request.query, request.limit) == ("why", 3)
    assert api.Memory(**memory.fields()).tags == ("money",)
    for made in (request, memory):
        assert [field for field, *_ in SURFACE["api"][type(made).__name__] if not hasattr(made, field)] == []
