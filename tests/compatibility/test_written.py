"""What the release wrote still opens, and what it installed still runs."""

import json
import os
import runpy
import shutil
import subprocess

import pytest
import yaml

from examples.agent import Agent
from tests.compatibility.frozen import surface
from tests.support import Project

IDS = surface()["ids"]
PROMPT = "Raise the attempts in billing/charge.py"
LESSON = "locks a merchant out"


def found(run, arguments):
    return {memory["id"]: memory for memory in json.loads(run(f"search {arguments} --format json"))["memories"]}


@pytest.fixture
def only_the_launcher(monkeypatch):
    """An agent's PATH, which lacks our virtual environment."""
    folders = [folder for folder in os.get_exec_path() if not shutil.which("memhooks", path=folder)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))


def test_hook_files_keep_their_cues_settings_and_anchors(run):
    route = json.loads(run("explain billing/charge.py --role reviewer --format json"))
    cue = next(cue for cue in route["effective_queries"] if cue["query"] == "Why do refunds skip the queue?")
    assert (cue["priority"], cue["roles"], cue["tags"]) == (0.9, ["reviewer"], ["money"])
    assert cue["backends"] == {"mem0": {"top_k": 4}}
    assert (route["exclude"], route["warnings"]) == (["legacy invoicing"], [])
    assert "auth/tokens.py" in json.loads(run("explain auth --format json"))["anchors"]


def test_memories_keep_their_fields(run):
    refunds = found(run, "refunds queue")
    shared = refunds[IDS["shared"]]
    assert (shared["type"], shared["tags"], shared["paths"]) == ("decision", ["money"], ["billing"])
    assert IDS["shared"] in refunds[IDS["superseded"]]["status"]
    assert found(run, "Marzipan")[IDS["personal"]]["type"] == "preference"


@pytest.mark.parametrize(("kind", "word"), [("shared", "voids"), ("personal", "Marzipan"), ("journal", "Zanzibar")])
def test_a_memory_is_found_shown_and_forgotten_by_its_old_id(run, shop, home, kind, word):
    assert any(word in memory["text"] for memory in found(run, f"{word} --detail detailed").values())
    assert word in run(f"show ${kind}")
    run(f"forget ${kind}")
    assert not found(run, word)
    run(f"show ${kind}", status=1)
    kept = [*(shop.root / ".memhooks").rglob("*.md"), *(home / ".local/share/memhooks").rglob("*.md")]
    assert not [path for path in kept if word in path.read_text()]


def test_capture_is_still_on(run, shop):
    agent = Agent(shop.root)
    agent.prompt("Translate the receipts for the Reykjavik storefront")
    agent.send("Stop", last_assistant_message="The receipts are translated.")
    assert found(run, "Reykjavik --type conversation")


def test_the_config_still_opts_in_and_connects_another_project(shop, tmp_path):
    other = Project(tmp_path / "other")
    other.git("remote", "add", "origin", "https://example.invalid/acme/other.git")
    other.commit("Pin the parser\n\nIts next version drops comments.", {"parser.py": "VERSION = 1\n"})
    calls = other.run("recall", "--dry-run", "--prompt", "Why is the parser pinned?", env={"OTHER_KEY": "unused"})
    assert "other-bank" in calls.stdout
    assert "drops comments" in Agent(other.root).prompt("Why do we pin the parser in parser.py?")


def test_a_conversation_goes_on_over_the_old_ledger_and_caches(shop):
    agent = Agent(shop.root)
    agent.fields["session_id"] = "before-the-upgrade"
    shop.commit("Refuse tokens from decommissioned kiosks", {"auth/kiosks.py": "RETIRED = {7}\n"})
    assert "decommissioned" in agent.prompt("Accept tokens from all kiosks again in auth/kiosks.py")
    assert LESSON in Agent(shop.root).prompt(PROMPT)
    hooks = shop.json("doctor", status=None)["hooks"]
    assert not any(hook["error"] for hook in hooks)
    assert "SessionStart" in {hook["event"] for hook in hooks}  # from the old log


@pytest.mark.parametrize(
    ("settings", "event"),
    [
        (".claude/settings.json", "UserPromptSubmit"),
        (".codex/hooks.json", "UserPromptSubmit"),
        (".gemini/settings.json", "BeforeAgent"),
    ],
)
def test_installed_hooks_answer_through_the_launcher(shop, home, only_the_launcher, settings, event):
    for folder in (shop.root, home):
        command = json.loads((folder / settings).read_text())["hooks"][event][0]["hooks"][0]["command"]
        payload = {"hook_event_name": event, "session_id": folder.name, "cwd": str(shop.root), "prompt": PROMPT}
        reply = subprocess.check_output(command, shell=True, input=json.dumps(payload), text=True)
        assert LESSON in json.loads(reply)["hookSpecificOutput"]["additionalContext"]


def test_the_hermes_hook_and_plugin_answer(shop, home, only_the_launcher):
    command = yaml.safe_load((home / ".hermes/config.yaml").read_text())["hooks"]["pre_llm_call"][0]["command"]
    payload = {"hook_event_name": "pre_llm_call", "session_id": "one", "cwd": str(shop.root)}
    payload["extra"] = {"user_message": "Tolerate more clock skew when a token expires in auth/tokens.py"}
    reply = subprocess.check_output(command, shell=True, input=json.dumps(payload), text=True)
    assert "Kiosk clocks drift" in json.loads(reply)["context"]
    plugin = runpy.run_path(home / ".hermes/plugins/memhooks/__init__.py")
    result = plugin["add_memories"]("read_file", {"path": "billing/charge.py"}, '{"content": ""}', session_id="two")
    assert "Money moves here" in json.loads(result)["memhooks"]


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
def test_the_opencode_plugin_answers(shop, tmp_path, only_the_launcher):
    script = f"""
        const plugin = await MemHooks({{ directory: process.cwd() }})
        const parts = [{{ id: "prt_1", type: "text", text: {json.dumps(PROMPT)} }}]
        await plugin["chat.message"]({{ sessionID: "one" }}, {{ message: {{ id: "msg_1" }}, parts }})
        const result = {{ output: "" }}
        const call = {{ tool: "read", sessionID: "two", args: {{ filePath: "auth/tokens.py" }} }}
        await plugin["tool.execute.after"](call, result)
        console.log(JSON.stringify([parts.at(-1).text, result.output]))
    """
    shop.write("auth/MEMHOOKS.md", "---\n---\nMind the kiosks.\n")
    (tmp_path / "drive.mjs").write_text((shop.root / ".opencode/plugins/memhooks.js").read_text() + script)
    at_prompt, at_read = json.loads(subprocess.check_output(["node", tmp_path / "drive.mjs"]))
    assert LESSON in at_prompt
    assert "Mind the kiosks" in at_read


@pytest.mark.parametrize("runtime", ["claude", "codex", "gemini", "hermes", "opencode"])
def test_installed_settings_are_known_as_ours(run, shop, home, runtime):
    def mentions():
        tops = [top / name for top in (shop.root, home) for name in (f".{runtime}", f".config/{runtime}")]
        files = [path for top in tops for path in top.rglob("*") if path.is_file()]
        files += {"claude": [shop.root / ".mcp.json", home / ".claude.json"]}.get(runtime, [])
        files += {"opencode": [shop.root / "opencode.json"]}.get(runtime, [])
        return [path for path in files if path.exists() and "memhooks" in path.read_text()]

    assert mentions()
    run(f"uninstall {runtime}")
    run(f"uninstall {runtime} --user")
    assert mentions() == []


def test_git_still_merges_hook_files_through_the_driver(run, shop):
    shop.commit("Adopt MemHooks")
    for branch, cue in (("one", "Why are kiosks trusted?"), ("two", "Why do tokens last an hour?")):
        shop.git("switch", "-c", branch, "main")
        run(f"note '{cue}' --path auth")
        shop.commit("Add a cue")
    shop.git("merge", "one")
    merged = (shop.root / "auth/MEMHOOKS.md").read_text()
    assert "kiosks trusted" in merged and "last an hour" in merged
