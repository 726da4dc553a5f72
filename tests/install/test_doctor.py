import json
import os
import socket

import pytest

from memhooks.install import launcher
from tests.support import write_config


@pytest.fixture
def healthy(run, project, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    project.commit("wip", {"a.py": "1"})
    project.commit("Retry twice\n\nA third retry made the payment gateway charge customers again.", {"a.py": "2"})
    run("init")
    run("install", "claude")
    return project


def checks(run, status):
    report = json.loads(run("doctor", "--format", "json", status=int(status == "problem")))
    assert report["ok"] == (status != "problem")
    assert all(check["fix"] for check in report["checks"] if check["status"] != "ok")
    return [f"{check['message']}; {check['fix']}" for check in report["checks"] if check["status"] == status]


def test_a_healthy_project_and_its_last_hook(run, healthy):
    prompt = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "payment gateway retry in a.py"}
    healthy.run("hook", "claude", stdin=json.dumps(prompt))
    printed = run("doctor")
    for expected in (
        "wired in .claude/settings.json",
        "fresh: 2 commits",
        "50% of commits",
        "ms  1 memory",
        "No problems",
    ):
        assert expected in printed
    assert "third retry" in json.loads(run("doctor", "--format", "json"))["hooks"][0]["text"]


def test_a_new_project_is_told_each_step(run, project):
    project.commit("Start")
    problems = "\n".join(checks(run, "problem"))
    assert all(f"`memhooks {command}" in problems for command in ("init", "install", "index"))
    assert os.listdir(project.root) == [".git"]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("auth/MEMHOOKS.md", "---\ninherits: perhaps\n---\n", "auth/MEMHOOKS.md:2: "),
        (".codex/hooks.json", "{\n,", "hooks.json:2: "),
    ],
)
def test_a_broken_file_is_named_with_its_line(run, healthy, name, text, expected):
    healthy.write(name, text)
    [problem] = checks(run, "problem")
    assert expected in problem


def test_hooks_that_are_turned_off(run, healthy):
    path = healthy.root / ".claude/settings.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), "disableAllHooks": True}))
    assert checks(run, "problem") == [".claude/settings.json turns all hooks off; remove `disableAllHooks`"]


def test_a_moved_environment_is_noticed_and_mended(run, healthy):
    launcher.path().write_text(launcher.script().replace("exec ", "exec /gone"))
    assert checks(run, "problem") == ["hooks cannot find `memhooks`; run `memhooks install claude`"]
    run("install", "claude")
    run("doctor")


def test_a_trust_gate_is_named_until_the_runtime_calls(run, healthy):
    run("install", "codex")
    assert any("trust" in note for note in checks(run, "note"))
    healthy.run("hook", "codex", stdin='{"hook_event_name": "SessionStart"}')
    assert not any("trust" in note for note in checks(run, "note"))


def test_the_plugin_counts_as_wiring(run, healthy):
    run("uninstall", "claude")
    healthy.write(".claude/settings.json", '{"enabledPlugins": {"memhooks@memhooks": true}}')
    assert "wired in .claude/settings.json" in run("doctor")


def test_a_backend_that_does_not_answer(run, healthy):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        run("connect", "hindsight", "--url", url, "--bank", "team", "--no-check")
        [problem] = checks(run, "problem")
    assert "[backends.hindsight]" in problem


def test_a_fault_in_the_config(run, healthy):
    write_config("[defaults\n")
    [problem] = checks(run, "problem")
    assert "config.toml" in problem


def test_a_hook_file_that_git_ignores_opts_in_as_it_does_for_hooks(project):
    project.write(".git/info/exclude", "MEMHOOKS.md\n")
    assert "not opted in" in project.run("doctor", status=None).stdout
    project.run("init")
    assert "not opted in" not in project.run("doctor", status=None).stdout
