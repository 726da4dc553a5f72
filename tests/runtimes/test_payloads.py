"""Payloads captured from the real clients."""

import io
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memhooks.core.errors import MemHooksError
from memhooks.runtimes.payload import PAYLOAD_LIMIT, read_payload
from memhooks.runtimes.table import RUNTIMES, runtime_named, runtime_of
from tests.runtimes.support import PAYLOADS, payload, told

EVENTS = {
    "claude/SessionStart": "start",
    "claude/SessionStart-resume": "start",
    "claude/SessionStart-compact": "after_compaction",
    "claude/UserPromptSubmit": "prompt mention src/a.py",
    "claude/PreToolUse-Agent": None,
    "claude/PreToolUse-Edit": None,
    "claude/PostToolUse-Read": "tool read src/a.py:5-6",
    "claude/PostToolUse-Read-subagent": "tool read src/a.py",
    "claude/PostToolUse-Edit": "tool edit src/a.py:6-6",
    "claude/PostToolUse-Write": "tool edit src/b.py",
    "claude/PostToolUse-Bash": "tool search src; read src/a.py",
    "claude/PostToolUse-Grep": "tool search src",
    "claude/PostToolUse-Glob": "tool search .",
    "claude/PostToolBatch": "tool read src/a.py:5-6",
    "claude/PostToolBatch-relative": "tool read src/b.py",
    "claude/PostToolUseFailure-Read": "failed tool read src/missing.py",
    "claude/PostToolUseFailure-Bash": "failed tool",
    "claude/SubagentStart": "subagent",
    "claude/PreCompact": "mute before_compaction",
    "codex/SessionStart": "start",
    "codex/SessionStart-compact": "after_compaction",
    "codex/UserPromptSubmit": "prompt mention src/a.py",
    "codex/PreToolUse-apply_patch": None,
    "codex/PreToolUse-Bash-subagent": None,
    "codex/PostToolUse-Bash": "tool read src/a.py:5-6",
    "codex/PostToolUse-Bash-workdir": "tool read src/a.py",
    "codex/PostToolUse-apply_patch": "tool edit src/a.py:6-6",
    "codex/SubagentStart": "subagent",
    "codex/PreCompact": "mute before_compaction",
    "gemini/SessionStart": "mute start",
    "gemini/BeforeAgent": "prompt mention src/a.py",
    "gemini/BeforeTool-replace": None,
    "gemini/AfterTool-read_file": "tool read src/a.py:5-6",
    "gemini/AfterTool-replace": "tool edit src/a.py:6-6",
    "gemini/AfterTool-write_file": "tool edit src/b.py",
    "gemini/AfterTool-grep_search": "tool search src",
    "gemini/AfterTool-run_shell_command": "tool read src/a.py",
    "gemini/PreCompress": None,
    "hermes/on_session_start": "mute start",
    "hermes/pre_llm_call": "prompt mention src/a.py",
    "hermes/pre_llm_call-second-turn": "prompt",
    "hermes/pre_llm_call-subagent": "subagent mention src/a.py",
    "hermes/subagent_start": None,
    "hermes/pre_tool_call-patch": None,
    "hermes/post_tool_call-read_file": "mute tool read src/a.py:5-6",
    "hermes/post_tool_call-read_file-after-cd": "mute tool read b.py",
    "hermes/post_tool_call-patch": "mute tool edit src/a.py:6-6",
    "hermes/post_tool_call-patch-v4a": "mute tool edit src/b.py:1-1",
    "hermes/post_tool_call-write_file": "mute tool edit src/b.py",
    "hermes/post_tool_call-search_files": "mute tool search src",
    "hermes/post_tool_call-terminal": "mute tool search src; read src/a.py",
}
CAPTURED = sorted(f"{path.parent.name}/{path.stem}" for path in PAYLOADS.glob("*/*.json"))


@pytest.mark.parametrize("name", CAPTURED)
def test_each_becomes_its_event(tree, name):
    event = runtime_named(name.partition("/")[0]).read(payload(name, tree))
    words = event and [
        "failed" * event.failed,
        "mute" * (not event.can_inject),
        event.moment,
        told(event.targets, tree),
    ]
    assert (words and " ".join(filter(None, words))) == EVENTS[name]


@pytest.mark.parametrize("name", [name for name in CAPTURED if "tool" in name.lower()])
def test_the_runtime_is_told_from_a_tool_payload(tree, name):
    assert runtime_of(payload(name, tree)) is runtime_named(name.partition("/")[0])


@pytest.mark.parametrize("name", [name for name in CAPTURED if EVENTS[name]])
def test_a_reply_holds_the_text_and_nothing_else(tree, name):
    runtime = runtime_named(name.partition("/")[0])
    event = runtime.read(payload(name, tree))
    reply = runtime.reply(event, "a → b")
    assert runtime.reply(event, "") == ""
    assert reply.isascii()
    if not event.can_inject:
        assert reply == ""
    elif event.runtime == "hermes":
        assert json.loads(reply) == {"context": "a → b"}
    else:
        assert json.loads(reply) == {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": "a → b"}}


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("read", {"filePath": "auth/token.py", "offset": "90"}, "read auth/token.py:90-100"),
        ("edit", {"filePath": "src/a.py", "newString": "return 22"}, "edit src/a.py:6-6"),
        ("write", {"filePath": "auth/new/x.py"}, "edit auth/new/x.py"),
        ("apply_patch", {"patchText": "*** Delete File: src/c.py"}, "delete src/c.py"),
        ("glob", {"pattern": "auth/**/*.py"}, "search auth"),
        ("grep", {"pattern": "a/b", "path": "src"}, "search src"),
        ("bash", {"command": "head -1 a.py", "workdir": "src"}, "read src/a.py:1-1"),
    ],
)
def test_opencode_tools(tree, tool, given, expected):
    sent = {"hook_event_name": "tool.execute.after", "cwd": str(tree), "tool_name": tool, "tool_input": given}
    assert told(runtime_of(sent).read(sent).targets, tree) == expected


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("a/\0.~\ud800", max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "path"]), inner),
    max_leaves=3,
)


@settings(max_examples=500)
@given(name=st.sampled_from(CAPTURED), junk=JUNK, data=st.data())
def test_any_field_may_hold_anything(tree, name, junk, data):
    holder = sent = payload(name, tree)
    key = data.draw(st.sampled_from(sorted(holder)))
    while isinstance(holder[key], dict) and data.draw(st.booleans()):
        holder = holder[key]
        key = data.draw(st.sampled_from(sorted(holder)))
    holder[key] = junk
    event = runtime_named(name.partition("/")[0]).read(sent)
    assert event is None or all(path.startswith("/") for path in [event.cwd, *(t.path for t in event.targets)])


def with_stdin(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data), encoding="cp1252"))


@pytest.mark.parametrize("data", [b"", b'{"cwd":', b"[]", b"\xff\xfe", b"[" * 100_000])
def test_garbage_is_no_payload(monkeypatch, data):
    with_stdin(monkeypatch, data)
    assert read_payload() is None


def test_a_payload_is_utf8_in_any_locale(monkeypatch):
    with_stdin(monkeypatch, '\ufeff{"prompt": "a → b"}\r\n'.encode())
    assert read_payload() == {"prompt": "a → b"}


def test_an_oversized_payload_is_refused_by_name(monkeypatch):
    with_stdin(monkeypatch, b" " * (PAYLOAD_LIMIT + 1))
    with pytest.raises(MemHooksError, match="32 MiB"):
        read_payload()


def test_no_runtime_imports_a_slow_module():
    modules = ", ".join(f"memhooks.runtimes.{name}" for name in (*RUNTIMES, "shell", "patch", "table"))
    code = f"import sys; before = set(sys.modules); import {modules}; print(*set(sys.modules) - before)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"re", "json", "shlex", "typing", "enum", "collections", "functools", "pathlib"} & set(imported)
