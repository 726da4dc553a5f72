"""`memhooks check`, on each kind of input."""

import json
import os
import subprocess

import pytest

from memhooks.core.errors import MemHooksError
from memhooks.guard import diffs
from tests.guard import CHECK, FIXED, POST, REASON, RETRY, REWORDED, short, warnings
from tests.serve import with_client
from tests.support import MEMHOOKS, Project, write_config

AGAIN = {"pay.py": FIXED.replace(POST, REWORDED)}


def test_the_work_tree_the_index_and_a_range(billing):
    assert billing.run("check").stdout == "No warnings.\n"
    billing.write("pay.py", AGAIN["pay.py"])
    text = billing.run("check", status=1).stdout
    assert short(billing, "revert") in warnings(text)[0] and f"> {REASON}" in text
    billing.run("check", "--staged")
    billing.git("add", "-A")
    (found,) = billing.json("check", "--staged", status=1)["warnings"]
    assert (found["kind"], found["path"], found["start"], found["end"]) == ("reverted", "pay.py", 8, 13)
    billing.commit("Try again")
    billing.run("check")
    billing.run("check", "fix..HEAD", status=1)


@pytest.mark.parametrize("options", [[], ["-U0"], ["--no-prefix"]])
def test_a_diff_is_checked_before_and_after_it_is_committed(billing, tmp_path, options):
    billing.write("pay.py", AGAIN["pay.py"])
    billing.git("diff", f"--output={tmp_path}/diff", *options)
    diff = (tmp_path / "diff").read_text()
    billing.git("checkout", "pay.py")
    billing.run("check", "-", stdin=diff, status=1)
    billing.commit("Try again", AGAIN)
    billing.run("check", "-", stdin=diff, status=1)


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_warning_fails_it_although_nobody_reads_it(billing, unbuffered):
    billing.write("pay.py", AGAIN["pay.py"])
    env = os.environ | {"PYTHONUNBUFFERED": unbuffered}
    with subprocess.Popen([MEMHOOKS, "check"], cwd=billing.root, env=env, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert process.returncode == 1


def test_a_missing_message_is_bad_input_and_no_warning(billing):
    assert "nope: No such file" in billing.run("check", "--staged", "--message", "nope", status=2).stderr


def test_a_trailer_says_that_it_is_meant(billing, tmp_path):
    message = f"Retry now that charges have keys\n\nRepeats: {short(billing, 'revert')}\n"
    billing.write("pay.py", AGAIN["pay.py"])
    (tmp_path / "message").write_text(message)
    billing.run("check", "--message", tmp_path / "message")
    billing.commit(message)
    billing.run("check", "fix..")
    billing.commit("Simplify refunds", {"pay.py": AGAIN["pay.py"].replace(CHECK, "")})
    assert [one["kind"] for one in billing.json("check", "fix..", status=1)["warnings"]] == ["undone"]


def test_the_users_own_revert_is_meant(billing):
    billing.git("revert", "--no-commit", "fix")
    billing.run("check", "--staged")
    billing.git("commit", "--no-edit")
    billing.run("check", "fix..HEAD")


def test_decisions_on_the_changed_lines_follow_and_annotations_have_nothing_personal(billing):
    billing.run("remember", "Charges go out once: 100% of them.\n::error::never twice", "--path", "pay.py")
    billing.run("remember", "I distrust the walrus gateway.", "--path", "pay.py", "--personal")
    billing.write("pay.py", FIXED.replace(POST, RETRY))
    text = billing.run("check", status=1).stdout
    assert text.index("Warning") < text.index("Charges go out once") and "walrus" in text
    lines = billing.run("check", "--format", "github", status=1).stdout.splitlines()
    assert lines[0].startswith("::warning file=pay.py,line=8,endLine=13,title=MemHooks::Warning: pay.py:8-13 repeats")
    assert any(line.startswith("::notice file=pay.py,line=8,") and "100%25 of them.%0A" in line for line in lines)
    assert not [line for line in lines if "walrus" in line or not line.startswith(("::warning ", "::notice "))]


@pytest.mark.parametrize(("option", "cause"), [("--depth=1", "shallow"), ("--filter=blob:none", "partial")])
def test_a_clone_says_what_it_cannot_see(billing, tmp_path, option, cause):
    billing.git("config", "uploadpack.allowFilter", "true")
    billing.git("clone", "-q", option, billing.root.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone", init=False)
    clone.write("pay.py", AGAIN["pay.py"])
    assert f"this clone is {cause}" in json.dumps(clone.json("check")["notes"])
    if cause == "shallow":
        clone.git("fetch", "-q", "--unshallow")
        clone.run("check", status=1)


@pytest.mark.parametrize(
    ("argument", "stdin", "cause"),
    [
        ("-", "hello\n", "not a unified diff"),
        ("-", "+x\n" * (6 << 20), "larger than the limit"),
        ("-", "--- a/../../x\n+++ b/../../x\n@@ -1 +1 @@\n-a\n+b\n", "not in the work tree"),
        ("main", "", "not a range"),
        ("nothing..HEAD", "", "nothing is not a commit"),
    ],
    ids=lambda value: value[:12],
)
def test_bad_input_is_named(billing, argument, stdin, cause):
    assert cause in billing.run("check", argument, stdin=stdin, status=2).stderr


@pytest.mark.parametrize(
    "body",
    ["@@ -1,3 +1,3 @@\n a\n", "@@ -x +1 @@\n", "@@ -1 +1 @@\n-a\n-b\n", "@@ -1 +1 @@\n?\n", "", "@@@ -1 -1 +1 @@@"],
)
def test_a_malformed_diff_names_its_line(body):
    with pytest.raises(MemHooksError, match=r"malformed at line \d"):
        diffs.parse(f"--- a/x\n+++ b/x\n{body}".encode())


def test_odd_names_and_lines_that_look_like_headers_are_read(project):
    names = ["a b.txt", 'é"q.txt']
    project.commit("Start", dict.fromkeys(names, "-- one\n"))
    project.commit("Go on", dict.fromkeys(names, "++ two"))
    files = diffs.parse(project.git("show").encode())
    assert [(file.path, file.hunks[0].lines) for file in files] == [(name, [b"--- one", b"+++ two"]) for name in names]


def test_the_mcp_tool_gives_the_same_warning(billing):
    billing.write("pay.py", AGAIN["pay.py"])
    result = with_client(billing.root, lambda client: client.call_tool("check", {}))
    assert short(billing, "revert") in warnings(result.content[0].text)[0]


@pytest.mark.parametrize("command", [["check"], ["why", "pay.py:1"]])
def test_a_config_that_does_not_apply_is_named(billing, command):
    write_config("[defaults]\ndeadline = 4s\n")
    assert "none of its settings apply" in billing.run(*command).stderr
