"""Capture, through the real hook."""

import os

import pytest

from examples.agent import Agent
from memhooks.core.event import Event, Target
from memhooks.core.repo import find_repo
from memhooks.store import journal
from tests.hook.test_idle import LIBRARIES, SLOW, probe
from tests.store import personal_files, remember
from tests.support import write_config

TASK = "Move the kiosk banner above the walrus logo"
OUTCOME = "The banner is on top now; tablets still need a check."


@pytest.fixture
def capturing(example):
    write_config("[defaults]\ndeadline = 30\n")
    example.run("capture", "on")
    return example


def converse(project, task=TASK, outcome=OUTCOME):
    agent = Agent(project.root)
    agent.send("SessionStart", source="startup")
    agent.prompt(task)
    agent.edit("web/banner.css", 1, 0, [b"a {}\n"])
    agent.send("Stop", last_assistant_message=outcome)
    return agent


def start(project):
    return Agent(project.root).send("SessionStart", source="startup")


def test_it_is_off_until_the_user_turns_it_on_and_a_hook_file_cannot(example):
    example.write("MEMHOOKS.md", "---\ncapture: true\n---\n")
    converse(example)
    example.run("capture", "on")
    assert "off" in example.run("capture", "off").stdout
    agent = converse(example)
    assert not personal_files("journals")
    assert "memhooks.store" not in probe(agent, agent.payload("UserPromptSubmit", prompt=TASK))[1]


def test_the_next_start_recalls_task_files_and_outcome(capturing):
    converse(capturing, TASK + " and then some" * 90, OUTCOME + " And more." * 200).prompt("thanks")
    (file,) = personal_files("journals")
    assert "thanks" not in file.read_text()
    assert capturing.git("status", "--porcelain") == "?? web/"
    for number in range(6):
        remember(capturing, f"A newer memory, number {number}")
    recalled = start(capturing)
    assert all(part in recalled for part in (TASK, "web/banner.css", OUTCOME))


def test_journals_leave_room_at_the_start_and_the_last_comes_first(capturing):
    for number in range(4):
        converse(capturing, f"{TASK}, take {number}")
    recalled = start(capturing)
    assert [f"take {number}" in recalled for number in range(4)] == [False, False, True, True]
    assert recalled.index("take 3") < recalled.index("take 2")


def test_a_conversation_is_not_given_its_own_journal(capturing):
    agent = converse(capturing)
    assert TASK in start(capturing)
    assert TASK not in agent.prompt("Is the kiosk banner above the walrus logo?") + agent.read("web/banner.css")


def test_capturing_hooks_import_no_library_and_index_nothing(capturing):
    agent = converse(capturing)
    start(capturing)
    for event, fields in [
        ("UserPromptSubmit", {"prompt": "Paint the kiosk banner above the walrus logo"}),
        ("Stop", {"last_assistant_message": "Painted."}),
        ("UserPromptSubmit", {"prompt": "Widen the kiosk banner above the walrus logo"}),
    ]:
        assert not probe(agent, agent.payload(event, **fields))[1] & (LIBRARIES | SLOW)
    assert "Widen" in personal_files("journals")[0].read_text()


def test_a_journal_is_scrubbed_and_private_to_its_user(capturing):
    converse(capturing, f"{TASK} <private>for Quokka", "Done with ghp_" + "a1B2" * 9)
    (file,) = personal_files("journals")
    assert "Quokka" not in file.read_text()
    assert "Done with [redacted]" in file.read_text()
    assert file.stat().st_mode & 0o077 == 0


def test_a_forgotten_journal_is_gone(capturing):
    converse(capturing)
    assert TASK in start(capturing)
    capturing.run("forget", personal_files("journals")[0].stem)
    assert TASK not in start(capturing)


def test_journals_are_bounded_in_size_and_number(project, monkeypatch):
    monkeypatch.setattr(journal, "MAX_JOURNALS", 3)
    repo = find_repo(str(project.root))
    for turn in range(300):
        edit = Target(os.path.join(repo.root, f"file{turn}.py"), action="edit")
        event = Event(
            "prompt", runtime="claude", name="", cwd=repo.root, conversation=str(min(turn, 5)), targets=[edit]
        )
        journal.record(repo, event, f"Turn {turn}: " + "語" * 900)
    files = personal_files("journals")
    longest = max(files, key=lambda file: file.stat().st_size).read_text()
    assert len(files) == 3
    assert len(longest.encode()) < 10_000
    assert all(part in longest for part in ("Turn 5:", "Turn 299:", "file299.py"))
