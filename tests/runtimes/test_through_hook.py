"""What a runtime sends and reads, from end to end through `memhooks hook`."""

import json

import pytest

from tests.support import write_config

CUE = "Why does token → session need a lock?"


def context(project, command, **options):
    sent = {"hook_event_name": "PostToolUse", "tool_name": "Bash", "tool_input": {"command": command}}
    reply = project.run("hook", "codex", stdin=json.dumps(sent), **options).stdout
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""


@pytest.fixture
def auth(project):
    hook_file = f"---\nsensitivity: private\nrecall_queries:\n  - {CUE}\n---\nMind the → arrow.\n"
    project.commit("wip", {"auth/MEMHOOKS.md": hook_file, "auth/token.py": "line\n" * 100})
    project.run("index")
    return project


@pytest.mark.parametrize("command", ["sed -n 40,80p auth/token.py", "cd auth && cat token.py"])
def test_a_shell_read_meets_the_hook_file_intact_in_any_locale(auth, command):
    text = context(auth, command, env={"PYTHONIOENCODING": "cp1252"})
    assert CUE in text and "Mind the → arrow." in text


def test_a_file_of_a_refused_sensitivity_says_nothing(auth):
    write_config('[defaults]\nsensitivities = ["public"]\n')
    assert context(auth, "cat auth/token.py") == ""
