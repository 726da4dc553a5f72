"""The gate through the real hook, in a tiny history, a young one and a long one."""

import re
import shutil
import subprocess

import pytest

from examples.agent import Agent
from memhooks.core.repo import find_repo
from memhooks.recall.leads import leads_of
from tests.support import Project, write_config

CHARGE = """import gateway


def submit_charge(order):
    attempts = {}
    if not order.card:
        raise ValueError("no usable card on file")
    return gateway.send(order, attempts)
"""
DECISION = "We stop at 2 attempts because the gateway bills each one.\nRefunds are the exception and may try 5 times."


def build(root, earlier_commits):
    project = Project(root)
    commit = "commit refs/heads/main\ncommitter A <a@example.invalid> now\ndata <<E\nRecord parcel batch n{}\nE\n"
    stream = "".join(map(commit.format, range(earlier_commits))).encode()
    subprocess.run(["git", "fast-import", "--quiet", "--date-format=now"], cwd=root, input=stream, check=True)
    project.commit("init", {"MEMHOOKS.md": "---\n---\n", "charge.py": CHARGE.format(9), "pdf.py": "margin = 1\n"})
    project.commit(f"Cap charge attempts\n\n{DECISION}", {"charge.py": CHARGE.format("2  # TODO")})
    project.commit("Drop a stale marker", {"charge.py": CHARGE.format(2)})
    project.commit("Wrap long lines on paper\n\nPrinters clip them.", {"label.py": "width = 40\n"})
    project.commit("Widen the page margin", {"pdf.py": "margin = 20\n"})
    project.git("revert", "--no-edit", "HEAD")
    tests = "def test_a_leap_day_is_kept():\n    pass\n"
    project.commit("Mend calendar rollover", {"calendar.py": "rollover = 366\n", "tests/test_calendar.py": tests})
    project.run("recall", "charge.py", "label.py", "pdf.py", "calendar.py")  # waits for blame, which a hook would race


@pytest.fixture(scope="module", params=[10, 200, 600], ids=["tiny", "young", "long"])
def original(request, build_once):
    return build_once(lambda root: build(root, request.param))


@pytest.fixture
def shop(original, tmp_path):
    write_config("[defaults]\ndeadline = 60\n")
    copy = Project(shutil.copytree(original, tmp_path / "shop"), init=False)
    copy.run("index")
    return copy


def test_an_overwritten_decision_comes_whole_and_a_bystander_is_silent_unless_it_has_a_revert(shop):
    agent = Agent(shop.root)
    given = agent.prompt("Give each charge more attempts") + agent.read("charge.py")
    assert all(line in given for line in DECISION.split("\n"))
    assert agent.read("label.py") == ""
    assert "reverted by" in agent.read("pdf.py")
    agent.prompt("The label width is too small for long lines")
    assert "Printers clip them." in agent.read("label.py") + Agent(shop.root).prompt("Wrap long lines in label.py")


@pytest.mark.parametrize(
    "prompt",
    [
        "Customers lose orders when the gateway is flaky, can we make submit_charge try a few more times?",
        "Let's be more patient in charge.py when the provider is down",
    ],
)
def test_an_overwritten_decision_comes_before_the_edit_for_a_prompt_in_other_words(shop, prompt):
    agent = Agent(shop.root)
    given = agent.prompt(prompt) + agent.read("charge.py")
    assert all(line in given for line in DECISION.split("\n"))


def test_each_reverted_commit_comes_with_its_revert(shop):
    for animal in ("walrus", "otter", "heron"):
        tried = shop.commit(f"Grow the {animal} pool", {"pdf.py": f"margin = '{animal}'\n"})
        shop.commit(f"Take it back\n\nThis reverts commit {tried}.\n\nIt bit us.", {"pdf.py": "margin = 1\n"})
    shop.run("recall", "pdf.py")
    given = Agent(shop.root).prompt("Grow the walrus, otter and heron pools in pdf.py")
    reverts = re.findall(r"\[reverted by (\w+)", given)
    assert reverts and all(f"commit {revert}" in given for revert in reverts)


def test_words_of_the_workflow_bring_no_commit(shop):
    feedback = "Address PR review feedback on the label\n\nResolve the merge conflicts, and push the branch."
    shop.commit(feedback, {"label.py": "width = 41\n"})
    shop.run("index")
    assert Agent(shop.root).prompt("Address the PR review feedback, resolve merge conflicts and push the branch") == ""
    assert "Printers clip them." in Agent(shop.root).prompt("Why do printers clip long lines on paper?")


def test_a_sweep_does_not_come_for_having_written_a_file(shop):
    files = {f"parts/{name}.py": f"{name}_limit = 1\n" for name in "abcdefghijklmnopqrst"}
    sweep = shop.commit("Import the prototype\n\nIt moves here because its old host is closing.", files)
    shop.run("recall", "parts/a.py")
    agent = Agent(shop.root)
    given = agent.prompt("Raise a_limit") + agent.read("parts/a.py") + agent.edit("parts/a.py", 1, 1, [b"a = 2\n"])
    assert sweep[:8] not in given


def test_a_terse_commit_names_the_tests_that_it_added(shop):
    assert "> test_a_leap_day_is_kept" in Agent(shop.root).prompt("Simplify the rollover in calendar.py")


def test_error_text_leads_to_a_memory_about_the_file_that_prints_it(shop):
    shop.run("remember", "Wallet payments skip this path.", "--path", "charge.py")
    assert "Wallet" in Agent(shop.root).prompt("Checkout fails since Monday.\nValueError: no usable card on file")
    assert Agent(shop.root).prompt("Checkout fails since Monday.\nValueError: nobody prints these words") == ""


def test_only_a_report_has_leads(shop):
    repo = find_repo(str(shop.root))
    assert leads_of(repo, "submit_charge hangs under load") == {"charge.py": [(4, 8)]}
    assert leads_of(repo, "It fails with 'order 17: no usable card on file'") == {"charge.py": [(1, 8)]}
    assert leads_of(repo, "Rename submit_charge") == {}
