"""A file whose rename is not committed yet."""

import json
import subprocess

import pytest

from tests.guard import CHECK, FIXED, POST, RETRY, edit, short, warnings
from tests.guard.test_rejections import BAN, NO_THREADS, ORM, POOL, ROWS, keep, say
from tests.guard.test_stop import before
from tests.hook.test_idle import probe

RENAMES = [
    "git mv pay.py cash.py",
    "mv pay.py cash.py",
    "git mv pay.py cash.py && git reset -q",
    "mv pay.py cash.py && git add -N cash.py",
    "git mv pay.py coin.py && mv coin.py cash.py",
]


def shell(agent, command):
    subprocess.run(["bash", "-c", command], cwd=agent.root, check=True)
    return warnings(agent.send("PostToolUse", tool_name="Bash", tool_input={"command": command}))


def found(project, *arguments, **options):
    listed = project.json("check", *arguments, status=None, **options)["warnings"]
    return [(one["kind"], one["path"], one["start"]) for one in listed]


@pytest.mark.parametrize("command", RENAMES)
def test_the_hook_knows_its_past(billing, agent, command):
    subprocess.run(["bash", "-c", command], cwd=billing.root, check=True)
    (line,) = edit(agent, CHECK, "", "cash.py")
    assert line.startswith(f"Warning: cash.py:16 undoes commit {short(billing, 'fix')}")
    assert "repeats a change" in edit(agent, POST, RETRY, "cash.py")[0]


@pytest.mark.parametrize("command", RENAMES)
def test_check_knows_its_past(billing, command):
    subprocess.run(["bash", "-c", command], cwd=billing.root, check=True)
    assert found(billing) == []
    billing.write("cash.py", FIXED.replace(CHECK, ""))
    assert found(billing) == [("undone", "cash.py", 16)]
    billing.git("add", "-A")
    assert found(billing, "--staged") == [("undone", "cash.py", 16)]
    assert found(billing, "-", stdin=billing.git("diff", "--cached", "--no-renames")) == [("undone", "cash.py", 16)]


def test_the_edit_is_refused_under_stop(billing):
    billing.run("guard", "stop")
    billing.git("mv", "pay.py", "cash.py")
    reply = before(billing, given={"file_path": "cash.py", "old_string": CHECK, "new_string": ""})
    assert "cash.py:16 undoes" in json.loads(reply)["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_file_that_is_mostly_its_fix_is_known_although_git_sees_no_rename(billing, agent):
    start = "def close(entry):\n    entry.close()\n"
    billing.commit("Close entries", {"end.py": start})
    billing.commit("Fix the crash on closing nothing", {"end.py": start.replace("\n", "\n" + CHECK, 1)})
    billing.git("mv", "end.py", "last.py")
    assert edit(agent, CHECK, "", "last.py")
    billing.git("add", "-A")
    assert found(billing, "--staged") == [("undone", "last.py", 2)]


def test_a_fix_to_several_files_of_a_renamed_folder_is_counted_across_them(billing, agent):
    files = {f"old/{name}.py": f"def {name}(entry):\n    entry.{name}()\n    return {name}_log\n" for name in "abc"}
    billing.commit("Add three steps", files)
    billing.commit("Fix three crashes", {name: text.replace("\n", "\n" + CHECK, 1) for name, text in files.items()})
    assert not shell(agent, "mv old new")
    assert not edit(agent, CHECK, "", "new/a.py")
    assert edit(agent, CHECK, "", "new/b.py")
    assert found(billing) == [("undone", "new/a.py", 2)]


def test_a_copy_has_no_past_until_the_original_is_removed(billing, agent):
    assert not shell(agent, "cp pay.py cash.py")
    assert not edit(agent, POST, RETRY, "cash.py")
    assert not shell(agent, "rm pay.py")
    assert edit(agent, CHECK, "", "cash.py")


def test_a_file_that_is_renamed_back_is_itself_again(agent):
    assert not shell(agent, "mv pay.py cash.py")
    assert not shell(agent, "mv cash.py pay.py")
    assert edit(agent, CHECK, "")[0].startswith("Warning: pay.py:16")


def test_a_rename_alone_undoes_nothing_and_brings_in_nothing(billing, agent):
    billing.commit("Fix slow reports with a query", {"query.py": ORM.lstrip() + "rows = select(day).limit(9)\n"})
    say(billing, BAN)
    assert not shell(agent, "mv query.py ask.py")
    assert found(billing) == []


@pytest.mark.parametrize("name", ["pay.py", "cash.py"])
def test_what_was_rejected_under_either_name_holds(billing, agent, name):
    keep(billing, f"refused {name}: import threading", NO_THREADS)
    billing.git("mv", "pay.py", "cash.py")
    assert edit(agent, ROWS, POOL, "cash.py")
    assert found(billing) == [("rejected", "cash.py", 23)]


@pytest.mark.parametrize("command", ["mv pay.py cash.py", "rm pay.py && echo 'LIMIT = 30' > cash.py"])
def test_git_is_not_asked_again_at_each_edit(billing, agent, command):
    billing.run("index")
    assert not shell(agent, command)
    agent.edit("cash.py", 1, 0, [b"# Money moves here.\n"])
    change = agent.make_edit("cash.py", 1, 1, [b"# Cash moves here.\n"])
    assert "subprocess" not in probe(agent, agent.payload("PostToolUse", **change))[1]
