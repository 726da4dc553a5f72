"""`guard stop` and `guard off`."""

import json
import os
from pathlib import Path

import pytest

from tests.guard import CHECK, FIXED, POST, REASON, RETRY, edit

REPLACE = {"old_string": POST, "new_string": RETRY}
ADDED = "".join(f"+{line}" for line in RETRY.splitlines(keepends=True))
PATCH = f"*** Begin Patch\n*** Update File: pay.py\n@@ def charge(card, amount):\n-{POST}{ADDED}*** End Patch"


def before(billing, runtime="claude", event="PreToolUse", tool="Edit", given=None, **fields):
    payload = {"hook_event_name": event, "session_id": "one", "cwd": str(billing.root), "tool_name": tool}
    payload |= {"tool_input": given or {"file_path": "pay.py", **REPLACE}, **fields}
    return billing.run("hook", runtime, stdin=json.dumps(payload)).stdout


def test_each_kind_of_edit_is_refused_once(billing):
    billing.run("guard", "stop")
    several = [REPLACE, {"old_string": CHECK, "new_string": ""}]
    calls = [
        ("claude", "PreToolUse", "MultiEdit", {"file_path": "pay.py", "edits": several}),
        ("codex", "PreToolUse", "apply_patch", {"command": PATCH}),
        ("gemini", "BeforeTool", "write_file", {"file_path": "pay.py", "content": FIXED.replace(POST, RETRY)}),
    ]
    for call in calls:
        reply = before(billing, *call)
        assert REASON in reply and '"deny"' in reply
        assert before(billing, *call) == ""
    assert billing.git("status", "--short") == ""


def test_what_cannot_be_judged_or_remembered_goes_through(billing):
    billing.run("guard", "stop")
    assert before(billing, given={"file_path": "pay.py", "old_string": "not there", "new_string": RETRY}) == ""
    assert before(billing, session_id="") == ""
    (billing.root / ".git/memhooks").mkdir(exist_ok=True)
    (billing.root / ".git/memhooks/ledgers").write_text("in the way")
    assert before(billing) == ""


def test_only_the_users_config_turns_it_on_or_off(billing, agent):
    billing.write("MEMHOOKS.md", "---\nguard: stop\n---\n")
    assert before(billing) == ""
    assert "`off`" in billing.run("guard", "off").stdout
    assert not edit(agent, POST, RETRY)


@pytest.mark.parametrize("options", [[], ["--user"]])
def test_the_hook_before_an_edit_is_wired_only_for_stop(billing, options):
    def settings():
        files = (file for folder in (billing.root, Path(os.environ["HOME"])) for file in folder.rglob("*.*"))
        wired = (
            file
            for file in files
            if file.suffix in (".json", ".yaml", ".js") and not {".cache", ".local"} & {*file.parts}
        )
        return {file: (json.loads if file.suffix == ".json" else str)(file.read_text()) for file in wired}

    runtimes = ["claude", "codex", "gemini", "hermes", "opencode", "copilot"][bool(options) :: 2]
    for runtime in runtimes:
        billing.run("install", runtime, *options)
    plain = settings()
    billing.run("guard", "stop")
    assert len([file for file, text in settings().items() if text != plain[file]]) == len(runtimes)
    assert "wired already" in billing.run("install", runtimes[0], *options).stdout
    billing.run("guard", "warn")
    assert settings() == plain
