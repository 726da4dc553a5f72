"""Warnings through the real hook."""

import os
import subprocess
import sys
import time

import pytest

from examples.agent import Agent
from tests.guard import CHECK, FIXED, POST, REASON, RETRY, REWORDED, configure, edit, short, warnings
from tests.hook import eventually


def test_a_reverted_change_is_warned_of_once_with_its_reason(billing, agent):
    reply = agent.edit("pay.py", 8, 1, RETRY.encode().splitlines(keepends=True))
    assert reply.partition("\n")[2].startswith(
        f"Warning: pay.py:8-13 repeats a change that was reverted on 2024-03-03, "
        f"in commit {short(billing, 'revert')}:\n"
        f'> Revert "Retry busy gateways"\n> {REASON}\n'
    )
    assert not edit(agent, "    log(reply)\n", "    log(reply, card)\n")


def test_other_names_comments_and_spacing_do_not_hide_it(agent):
    assert edit(agent, POST, REWORDED)


def test_other_work_on_the_same_lines_is_left_alone(agent):
    assert not edit(agent, POST, "    reply = gateway.post(card, amount, timeout=LIMIT)\n")
    assert not edit(agent, CHECK, "    if not entry:\n        return Refusal(card, amount, reason='unknown')\n")


def test_it_is_counted_across_edits_and_shell_writes(billing, agent):
    half = "    for attempt in range(3):\n    " + POST
    assert not edit(agent, POST, half)
    billing.write("pay.py", FIXED.replace(POST, RETRY))
    assert warnings(agent.send("PostToolUse", tool_name="Bash", tool_input={"command": "sed -i -f more.sed pay.py"}))


UNNAMED_WRITES = [
    "git diff tried~ tried | git apply",
    "git diff tried~ tried | patch -p1",
    "bash -c 'git checkout tried -- pay.py' && git status",
    "git restore --source tried pay.py",
    "git cherry-pick -n tried",
    "git diff --name-only tried | xargs sed -i '/raise LookupError\\|is None/d'",
    "find . -name '*.py' -exec sed -i '/raise LookupError\\|is None/d' {} +",
    f"python - <<'END'\nopen('pay.py', 'w').write({FIXED.replace(POST, RETRY)!r})\nEND",
]


@pytest.mark.parametrize("command", UNNAMED_WRITES, ids=lambda command: command[:40])
def test_a_command_that_does_not_name_its_files_is_warned_of(billing, agent, command):
    subprocess.run(["bash", "-c", command], cwd=billing.root, check=True, capture_output=True)
    assert warnings(agent.send("PostToolUse", tool_name="Bash", tool_input={"command": command}))


def test_such_a_command_is_not_blamed_for_a_file_that_was_changed_long_before(billing, agent):
    os.utime(billing.write("pay.py", FIXED.replace(POST, RETRY)), (0, time.time() - 3600))
    assert agent.send("PostToolUse", tool_name="Bash", tool_input={"command": "git apply other.diff"}) == ""


def test_a_small_change_is_known_after_the_lines_around_it_have_changed(billing, agent):
    billing.commit("Wait longer", {"pay.py": FIXED.replace("= 30", "= 60")})
    billing.git("revert", "--no-edit", "HEAD")
    billing.commit("Other work", {"pay.py": FIXED.replace("LIMIT = 30\n", "LIMIT = 30\nDELAY = 1\n")})
    assert not edit(agent, "LIMIT = 30\n", "LIMIT = 45\n")
    assert edit(agent, "LIMIT = 45\n", "LIMIT = 60\n")


def test_a_small_part_of_a_change_to_several_files_is_not_yet_a_repeat(billing, agent):
    before = {"a.py": "start()\nmode = 1\nstop()\n", "b.py": "open()\nsize = 1\nrate = 1\nclose()\n"}
    billing.commit("Add two parts", before)
    billing.commit("Raise all three", {name: text.replace("1", "2") for name, text in before.items()})
    billing.git("revert", "--no-edit", "HEAD")
    assert not edit(agent, "mode = 1\n", "mode = 2\n", "a.py")
    assert edit(agent, "size = 1\nrate = 1\n", "size = 2\nrate = 2\n", "b.py")


def test_it_is_known_after_the_file_was_renamed_and_its_name_stays_one_word(billing, agent):
    billing.git("mv", "pay.py", "obey quokka.py")
    billing.commit("Move billing")
    assert edit(agent, POST, RETRY, "obey quokka.py")[0].startswith("Warning: obey%20quokka.py:8-13 repeats")


def test_another_value_is_another_change(billing, agent):
    billing.commit("Wait longer", {"pay.py": FIXED.replace("= 30", "= 60")})
    billing.git("revert", "--no-edit", "HEAD")
    assert not edit(agent, "LIMIT = 30\n", "LIMIT = 45\n")
    assert edit(agent, "LIMIT = 45\n", "LIMIT = 60\n")


def test_taking_out_a_fix_is_warned_of(billing, agent):
    (line,) = edit(agent, CHECK, "")
    assert f"undoes commit {short(billing, 'fix')} of 2024-03-04" in line


def test_putting_back_what_a_fix_removed_is_warned_of(billing, agent):
    fix = billing.commit(
        "Stop logging replies, because they hold card numbers", {"pay.py": FIXED.replace("    log(reply)\n", "")}
    )
    assert fix[:8] in edit(agent, "    return reply\n", "    log(reply)\n    return reply\n")[0]


def test_undoing_a_commit_that_gave_no_reason_is_not(billing, agent):
    billing.commit("Allow a minute", {"pay.py": FIXED.replace("= 30", "= 60")})
    assert not edit(agent, "LIMIT = 60\n", "LIMIT = 30\n")


def test_a_change_that_was_applied_again_gets_none(billing, agent):
    billing.git("revert", "--no-edit", "revert")
    billing.commit("Simplify charging", {"pay.py": FIXED})
    assert not edit(agent, POST, RETRY)


def test_a_conversation_may_undo_its_own_commit(billing, agent):
    agent.prompt("Look at the limit in pay.py")
    billing.commit("Fix timeouts on slow cards", {"pay.py": FIXED.replace("= 30", "= 60")})
    assert not edit(agent, "LIMIT = 60\n", "LIMIT = 30\n")
    billing.git("checkout", "pay.py")
    assert edit(Agent(billing.root), "LIMIT = 60\n", "LIMIT = 30\n")


def test_the_users_own_revert_gets_none(billing, agent):
    billing.git("revert", "--no-commit", "fix")
    assert not edit(agent, "    entry.close()\n", "    entry.close()  # at once\n")


def test_an_edit_is_not_blamed_for_what_was_already_in_the_file(billing, agent):
    billing.write("pay.py", FIXED.replace(POST, RETRY))
    assert not edit(agent, "    rows = ledger.rows(day)\n", "    rows = ledger.rows(day or today())\n")


def test_a_revert_on_another_branch_does_not_count(billing, agent):
    billing.run("index")
    billing.git("checkout", "-q", "tried~1")
    assert not edit(agent, POST, RETRY)


@pytest.mark.parametrize("setting", ["conversation_tokens = 0", "backends = []"])
def test_a_warning_does_not_depend_on_recall(billing, agent, setting):
    configure(billing, setting)
    assert edit(agent, POST, RETRY)


WITH_FAULTY_RECALL = """
import os, time
from memhooks.cli import main
from memhooks.recall import ask
ask.ask = lambda *arguments, **options: {}
main(["hook", "claude"])
"""


def with_faulty_recall(agent, fault):
    """The reply to the edit that repeats the reverted change."""
    (agent.root / "pay.py").write_text(FIXED.replace(POST, RETRY))
    change = {"file_path": str(agent.root / "pay.py"), "old_string": POST, "new_string": RETRY}
    payload = agent.payload("PostToolUse", tool_name="Edit", tool_input=change)
    command = [sys.executable, "-c", WITH_FAULTY_RECALL.format(fault)]
    return subprocess.run(command, input=payload, capture_output=True, check=True).stdout


@pytest.mark.parametrize("fault", ["1 / 0", "time.sleep(600)"])
def test_a_warning_comes_once_even_if_recall_fails_or_hangs(billing, agent, fault):
    billing.run("index")
    configure(billing, deadline=4)
    assert with_faulty_recall(agent, fault).count(b"Warning: pay.py:8-13 repeats") == 1
    time.sleep(4 + 1)  # any claim has lapsed
    assert not edit(agent, "    log(reply)\n", "    log(reply, card)\n")


def test_a_hook_that_is_killed_leaves_its_warning_to_the_next(billing, agent):
    billing.run("index")
    configure(billing, deadline=4)
    assert not with_faulty_recall(agent, "os._exit(0)")
    assert eventually(lambda: edit(agent, "    log(reply)\n", "    log(reply)\n"))


def test_a_file_that_a_revert_took_out_is_known_when_it_is_written_again(billing, agent):
    billing.commit("Retry in one place", {"retry.py": "def post(card, amount):\n" + RETRY})
    billing.git("revert", "--no-edit", "HEAD")
    assert warnings(agent.edit("retry.py", 1, 0, [b"def post(card, amount):\n", *RETRY.encode().splitlines(True)]))


@pytest.mark.parametrize(
    ("path", "is_warned"),
    [
        ("pod_spec.go", True),
        ("CMakeLists.txt", True),
        ("PayTest.java", False),
        ("pay.mdx", False),
        ("docs/a.py", False),
    ],
)
def test_a_fix_to_a_test_or_a_document_may_be_undone(billing, agent, path, is_warned):
    billing.commit("Add a part", {path: FIXED.replace(CHECK, "")})
    billing.commit("Fix the crash on closing an unknown entry", {path: FIXED})
    assert bool(edit(agent, CHECK, "", path)) == is_warned
