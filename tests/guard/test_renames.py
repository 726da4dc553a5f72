"""A file whose rename is not committed yet."""

import json
import os
import subprocess
import sys

import pytest

from tests.guard import CHECK, FIXED, POST, RETRY, edit, short, warnings
from tests.guard.test_rejections import BAN, NO_THREADS, ORM, POOL, ROWS, keep, say
from tests.guard.test_stop import before
from tests.hook.test_idle import PROBE, probe

RENAMES = [
    "git mv pay.py cash.py",
    "mv pay.py cash.py",
    "git mv pay.py cash.py && git reset -q",
    "mv pay.py cash.py && git add -N cash.py",
    "git mv pay.py coin.py && mv coin.py cash.py",
]
QUERY = "def rows(day):\n    found = select(day).limit(9)\n    found.sort(key=total)\n    return found\n"


def shell(agent, command):
    subprocess.run(["bash", "-c", command], cwd=agent.root, check=True)
    return warnings(agent.send("PostToolUse", tool_name="Bash", tool_input={"command": command}))


def write(agent, path, text):
    (agent.root / path).write_text(text)
    return warnings(agent.send("PostToolUse", tool_name="Write", tool_input={"file_path": path, "content": text}))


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
    (line,) = shell(agent, "rm pay.py")
    assert line.startswith("Warning: cash.py:8-13 repeats a change")
    assert edit(agent, CHECK, "", "cash.py")


@pytest.mark.parametrize("command", ["rm query.py", "git add ask.py && git rm -q query.py"])
def test_removing_the_original_of_a_copy_undoes_nothing(billing, agent, command):
    billing.commit("Fix slow reports with a query", {"query.py": QUERY})
    for number in range(60):
        billing.write(f"a{number}.txt", "Some notes.\n")
        os.utime(billing.root / f"a{number}.txt", (1, 1))
    assert not write(agent, "ask.py", QUERY)
    assert not shell(agent, command)


def test_removing_the_original_warns_of_a_fix_that_the_copy_lacks(billing, agent):
    assert not write(agent, "cash.py", FIXED.replace(CHECK, ""))
    (line,) = shell(agent, "rm pay.py")
    assert line.startswith(f"Warning: cash.py:16 undoes commit {short(billing, 'fix')}")


def test_a_file_that_shares_little_with_one_that_is_gone_is_not_its_renaming(billing, agent):
    billing.commit("Fix slow reports with a query", {"query.py": QUERY})
    assert not write(agent, "cards.py", "def card(name):\n    found = wallet.look_up(name)\n    return found\n")
    assert shell(agent, "rm query.py")[0].startswith("Warning: query.py:")
    assert [path for _, path, _ in found(billing)] == ["query.py"]


def test_a_stub_gets_its_past_once_it_is_filled_in(agent):
    assert not shell(agent, "rm pay.py")
    assert not write(agent, "cash.py", "import time\n")
    assert not write(agent, "cash.py", FIXED)
    assert edit(agent, CHECK, "", "cash.py")


def test_writing_the_new_name_without_the_fix_is_refused_under_stop(billing):
    billing.run("guard", "stop")
    (billing.root / "pay.py").unlink()
    given = {"file_path": "cash.py", "content": FIXED.replace(CHECK, "")}
    assert "cash.py:16 undoes" in before(billing, tool="Write", given=given)
    assert before(billing, tool="Write", given=given) == ""


def test_check_follows_a_large_folder_among_many_untracked_files(billing):
    steps = {f"old/m{number}.py": f"def step_{number}():\n    return {number}\n" for number in range(120)}
    billing.commit("Add steps", steps)
    billing.commit("Fix slow reports with a query", {"old/query.py": QUERY})
    for number in range(120):
        billing.write(f"a{number}.txt", "Some notes.\n")
    (billing.root / "old").rename(billing.root / "new")
    assert found(billing) == []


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


def test_no_rename_is_looked_for_as_a_new_file_grows_while_none_is_gone(billing, agent):
    billing.run("index")
    assert not write(agent, "cash.py", "import time\n")
    change = agent.make_edit("cash.py", 1, 1, FIXED.encode().splitlines(keepends=True))
    report = agent.payload("PostToolUse", **change)
    modules = subprocess.run([sys.executable, "-c", PROBE], input=report, capture_output=True).stderr.split()
    assert b"memhooks.guard.renames" in modules and b"memhooks.guard.past" not in modules
