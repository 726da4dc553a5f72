"""Copilot CLI's payloads have the shape that the real client sends; Cursor's follow its documentation."""

import json

import pytest

from memhooks.runtimes import copilot, cursor
from tests.runtimes.support import told
from tests.support import write_config


def from_copilot(root, event, **fields):
    return {
        "hook_event_name": event,
        "session_id": "s",
        "timestamp": "2026-01-01T00:00:00Z",
        "cwd": str(root),
        **fields,
    }


def from_cursor(root, event, **fields):
    return {
        "hook_event_name": event,
        "conversation_id": "c",
        "cursor_version": "3",
        "workspace_roots": [str(root)],
        **fields,
    }


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Read", {"path": "auth/token.py", "view_range": [10, 20]}, "read auth/token.py:10-20"),
        ("Read", {"path": "auth/token.py", "view_range": [90, -1]}, "read auth/token.py:90-100"),
        ("Read", {"path": "auth/token.py"}, "read auth/token.py"),
        ("Edit", {"path": "src/a.py", "old_str": "return 2", "new_str": "return 22"}, "edit src/a.py:6-6"),
        ("Edit", "*** Begin Patch\n*** Delete File: src/c.py\n*** End Patch", "delete src/c.py"),
        ("Write", {"path": "src/b.py", "file_text": "B = 2\n"}, "edit src/b.py"),
        ("Grep", {"pattern": "x", "paths": ["src", "auth"]}, "search src; search auth"),
        ("Glob", {"pattern": "src/*.py"}, "search src"),
        ("Bash", {"command": "cat src/b.py"}, "read src/b.py"),
    ],
)
def test_copilots_tools(tree, tool, given, expected):
    event = copilot.read(from_copilot(tree, "PostToolUse", tool_name=tool, tool_input=given))
    assert told(event.targets, tree) == expected


@pytest.mark.parametrize("code", [0, 1, 10])
def test_copilot_tells_of_a_failed_command_in_its_output(tree, code):
    result = {"result_type": "success", "text_result_for_llm": f"x\n<shellId: 0 completed with exit code {code}>"}
    call = {"tool_name": "Bash", "tool_input": {"command": "cat src/b.py"}, "tool_result": result}
    assert copilot.read(from_copilot(tree, "PostToolUse", **call)).failed == bool(code)


def test_copilots_prompt_counts_once_though_two_hooks_tell_of_it(tree):
    sent = from_copilot(tree, "UserPromptSubmit", prompt="fix the parser")
    assert [bool(copilot.read(one)) for one in (sent, sent, {**sent, "timestamp": "later"})] == [True, False, True]


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("Read", {"file_path": "src/a.py"}, "read src/a.py"),
        ("Write", {"file_path": "src/b.py", "content": "B = 2\n"}, "edit src/b.py"),
        ("Delete", {"file_path": "src/c.py"}, "delete src/c.py"),
        ("Shell", {"command": "cat b.py", "cwd": "src"}, "read src/b.py"),
        ("MCP:read_file", '{"path": "src/a.py"}', "read src/a.py"),
    ],
)
def test_cursors_tools(tree, tool, given, expected):
    event = cursor.read(from_cursor(tree, "postToolUse", cwd="", tool_name=tool, tool_input=given))
    assert told(event.targets, tree) == expected


def test_cursor_is_answered_after_a_tool_once_and_again_after_a_compaction(project, tree, home):
    write_config("[defaults]\ndeadline = 30\n")
    project.write("auth/MEMHOOKS.md", "Mind the gap.\n")

    def send(wired, event, **fields):
        stdin = "\ufeff" + json.dumps(from_cursor(tree, event, **fields))
        reply = project.run("hook", wired, stdin=stdin, cwd=home).stdout
        return json.loads(reply)["additional_context"] if reply.strip() else ""

    read = {"tool_name": "Read", "tool_input": {"file_path": "src/a.py"}}
    assert not send("cursor", "beforeSubmitPrompt", prompt="Tidy up auth/token.py")
    assert "Mind the gap." in send("claude", "postToolUse", **read)
    assert not send("cursor", "postToolUse", **read)
    send("cursor", "preCompact")
    assert "Mind the gap." in send("cursor", "postToolUse", **read)
