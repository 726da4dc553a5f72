"""Folding through the real hook: the switch, each runtime's reply, and faults."""

import json
import os
import subprocess

import pytest

from examples.agent import Agent
from memhooks.install.edits import signed
from tests.fold import BROKEN, archived, bash, folded, log, send
from tests.hook.test_idle import LIBRARIES, SLOW, probe
from tests.support import Project, write_config


def test_only_the_users_switch_turns_it_on_and_only_for_that_project(project, tmp_path, home):
    for name in ("MEMHOOKS.md", ".memhooks/config.toml", ".config/memhooks/config.toml"):
        project.write(name, "---\nfold: true\n---\n" if name.endswith(".md") else "[defaults]\nfold = true\n")
    assert folded(project, log()) is None and not archived(home)
    assert "Folding is off" in project.run("fold").stdout
    assert "until `memhooks install`" in project.run("fold", "on").stderr
    assert BROKEN in folded(project, log())
    assert folded(Project(tmp_path / "other"), log()) is None
    project.run("fold", "off")
    assert folded(project, log()) is None


def test_hooks_that_are_turned_off_fold_nothing(project):
    write_config("[defaults]\nfold = true\nenabled = false\n")
    assert folded(project, log()) is None
    assert "turned off" in project.run("fold").stderr


def test_claude_codes_response_keeps_its_shape(folding):
    rest = {"stderr": "é", "interrupted": False, "gitOperation": {"pushed": [1.5, None, True]}}
    response = bash(folding, log(), response=rest)["updatedToolOutput"]
    assert response == {"stdout": response["stdout"], **rest}


@pytest.mark.parametrize("response", [{"isImage": True}, {"persistedOutputPath": "out.txt"}])
def test_an_image_and_an_output_that_claude_code_has_set_aside_stay(folding, response):
    assert folded(folding, log(), response=response) is None


def test_a_read_stays_whole(folding, home):
    assert folded(folding, log(), "cat build.log") is None and not archived(home)


def test_a_pack_comes_in_the_same_reply(example):
    write_config("[defaults]\nfold = true\ndeadline = 30\n")
    reply = bash(example, log(), "make && touch billing/charge.py")
    assert "billed twice" in reply["additionalContext"]
    assert BROKEN in reply["updatedToolOutput"]["stdout"]


def test_a_fault_leaves_the_output_and_the_pack_and_doctor_names_it(example, home):
    write_config("[defaults]\nfold = true\ndeadline = 30\n")
    (home / ".cache/memhooks").mkdir(parents=True, exist_ok=True)
    (home / ".cache/memhooks/outputs").write_text("in the way")
    reply = bash(example, log(), "make && touch billing/charge.py")
    assert "billed twice" in reply["additionalContext"] and "updatedToolOutput" not in reply
    assert "hooks cannot keep outputs" in example.run("doctor", status=1).stdout


@pytest.mark.parametrize(
    ("runtime", "event", "tool", "result"),
    [
        ("codex", "PostToolUse", "Bash", {"tool_response": log()}),
        ("gemini", "AfterTool", "run_shell_command", {"tool_response": {"llmContent": log()}}),
        ("claude", "PostToolUseFailure", "Bash", {"error": log()}),
        ("hermes", "post_tool_call", "terminal", {"extra": {"result": json.dumps({"output": log()})}}),
        ("hermes", "transform_tool_result", "terminal", {"extra": {"result": json.dumps({"output": log()})}}),
    ],
)
def test_nothing_is_archived_where_the_reply_could_not_replace_it(folding, home, runtime, event, tool, result):
    call = {"hook_event_name": event, "tool_name": tool, "tool_input": {"command": "make"}}
    assert send(folding, runtime, **call, **result) == ({}, "")
    assert not archived(home)


def test_the_command_that_is_named_works_where_memhooks_is_not_on_the_path(folding, home):
    env = {"PATH": "/usr/bin:/bin"}
    text = folded(folding, log(), env={"PATH": f"{env['PATH']}:{home}/.local/share/memhooks/bin"})
    command = text.split("`")[-2]
    shown = subprocess.run(f"{command}:7", shell=True, env=os.environ | env, cwd=home, capture_output=True, text=True)
    assert shown.stdout == "compiling shop/unit 7 (release)\n"
    assert folded(folding, log(), command) is None
    assert "`memhooks show output-" in folded(folding, log())


def test_folding_imports_nothing_slow_and_nothing_at_all_when_off(project):
    agent = Agent(project.root)
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": {"stdout": log()}}
    assert "memhooks.fold" not in probe(agent, agent.payload("PostToolUse", **call))[1]
    project.run("fold", "on")
    folded(project, log())
    reply, modules = probe(agent, agent.payload("PostToolUse", **call))
    assert b"updatedToolOutput" in reply and not modules & (LIBRARIES | SLOW)


def test_the_switch_and_doctor_say_which_agents_can_fold(project):
    for runtime in ("claude", "codex", "cursor"):
        project.run("install", runtime)
    for said in (project.run("fold", "on").stdout, project.run("doctor", status=None).stdout):
        assert "Claude Code folds the long output of commands that succeed" in said
        assert "Codex cannot fold" in said and "Cursor cannot fold" in said


def test_the_switch_renews_a_plugin_from_before_folding(project):
    plugin = project.write(".opencode/plugins/memhooks.js", signed("// Part of MemHooks: an earlier one\n"))
    assert "OpenCode's next conversation" in project.run("fold", "on").stdout
    assert "result.output = folded" in plugin.read_text()
