"""Code that a commit moved to another file."""

import subprocess
import sys

import pytest

from tests.guard import CHECK, FIXED, POST, RETRY, edit, short
from tests.guard.test_renames import found
from tests.hook import eventually
from tests.hook.test_idle import PROBE, probe

CHARGE = FIXED[FIXED.index("def charge") : FIXED.index("def refund")]
REFUND = FIXED[FIXED.index("def refund") : FIXED.index("def report")]
OTHER = "def audit(day):\n    return ledger.entries(day)\n\n\n"


def move(project, code, source, target):
    old, new = project.root / source, project.root / target
    texts = {source: old.read_text().replace(code, ""), target: (new.read_text() if new.exists() else OTHER) + code}
    project.commit(f"Split up {source}", texts)


def change(project, path, old, new):
    project.write(path, (project.root / path).read_text().replace(old, new))


def read(agent, path):
    """And wait for the job that this starts."""
    agent.read(path)
    assert eventually(lambda: all(job.suffix for job in agent.root.glob(".git/memhooks/jobs/*")))


@pytest.mark.parametrize("is_new", [True, False])
def test_a_fix_goes_with_its_code(billing, agent, is_new):
    if not is_new:
        billing.commit("Add audits", {"refunds.py": OTHER})
        read(agent, "refunds.py")
    move(billing, REFUND, "pay.py", "refunds.py")
    read(agent, "refunds.py")
    (line,) = edit(agent, CHECK, "", "refunds.py")
    assert line.startswith(f"Warning: refunds.py:8 undoes commit {short(billing, 'fix')}")


def test_check_needs_no_read_even_after_a_hook_has_seen_the_file(billing, agent):
    move(billing, REFUND, "pay.py", "refunds.py")
    billing.run("index")
    assert not edit(agent, "def audit(day):\n", "def audit(day=None):\n", "refunds.py")
    billing.git("checkout", "refunds.py")
    change(billing, "refunds.py", CHECK, "")
    assert found(billing) == [("undone", "refunds.py", 8)]


def test_a_revert_goes_with_its_code(billing):
    move(billing, CHARGE, "pay.py", "charges.py")
    change(billing, "charges.py", POST, RETRY)
    assert found(billing) == [("reverted", "charges.py", 7)]


def test_it_is_followed_through_renames_and_a_second_move(billing):
    billing.git("mv", "pay.py", "cash.py")
    billing.commit("Say cash")
    move(billing, REFUND, "cash.py", "refunds.py")
    move(billing, REFUND, "refunds.py", "returns.py")
    billing.git("mv", "returns.py", "back.py")
    billing.commit("Say back")
    billing.git("mv", "back.py", "undo.py")
    change(billing, "undo.py", CHECK, "")
    assert found(billing) == [("undone", "undo.py", 8)]


def test_the_past_of_code_that_stayed_does_not_go(billing):
    move(billing, REFUND, "pay.py", "refunds.py")
    billing.commit("Add tips", {"refunds.py": OTHER + REFUND + CHARGE.replace("charge", "tip")})
    change(billing, "refunds.py", POST, RETRY)
    assert found(billing) == []


def test_a_small_part_of_a_fix_is_not_the_fix(billing):
    closing = "    entry.close(force=True)\n"
    locked = "    with locks.held(card), ledger.transaction(card, amount, retries=0):\n    " + POST
    billing.commit("Fix a race", {"pay.py": FIXED.replace(POST, locked).replace("    entry.close()\n", closing)})
    move(billing, REFUND.replace("    entry.close()\n", closing), "pay.py", "refunds.py")
    change(billing, "refunds.py", closing, "    entry.close()\n")
    assert found(billing) == []


def test_a_later_commit_to_the_file_does_not_lose_it(billing, agent):
    move(billing, REFUND, "pay.py", "refunds.py")
    read(agent, "refunds.py")
    billing.commit("Audit today", {"refunds.py": OTHER.replace("(day):", "(day=None):") + REFUND})
    billing.run("index")
    assert edit(agent, CHECK, "", "refunds.py")


def test_a_revert_that_was_taken_back_after_the_move_no_longer_holds(billing, agent):
    move(billing, CHARGE, "pay.py", "charges.py")
    read(agent, "charges.py")
    message = f"Retry after all\n\nThis reverts commit {billing.git('rev-parse', 'revert').strip()}."
    billing.commit(message, {"charges.py": OTHER + CHARGE.replace(POST, RETRY)})
    billing.commit("Shorten charging", {"charges.py": OTHER + CHARGE})
    billing.run("index")
    assert not edit(agent, POST, RETRY, "charges.py")


def test_an_edit_does_not_look_for_moves(billing, agent):
    move(billing, REFUND, "pay.py", "refunds.py")
    billing.run("index")
    report = agent.payload("PostToolUse", **agent.make_edit("refunds.py", 1, 0, [b"# Money goes back here.\n"]))
    modules = subprocess.run([sys.executable, "-c", PROBE], input=report, capture_output=True).stderr.split()
    assert b"memhooks.guard.past" in modules and b"memhooks.guard.moves" not in modules


def test_a_read_starts_no_job_after_a_commit_to_other_files(billing, agent):
    read(agent, "pay.py")
    billing.commit("Add audits", {"audits.py": OTHER})
    billing.run("index")
    assert probe(agent, agent.payload("PostToolUse", tool_name="Read", tool_input={"file_path": "pay.py"}))[0] == b""
