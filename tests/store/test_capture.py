"""Capture through the real hook, where the agent leaves no transcript."""

import pytest

from examples.agent import Agent
from memhooks.local.conversations import kept
from tests.hook.test_idle import LIBRARIES, SLOW, probe
from tests.store import kept_files, remember, settle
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
    assert not kept_files()
    assert "memhooks.store.journal" not in probe(agent, agent.payload("UserPromptSubmit", prompt=TASK))[1]


def test_the_next_start_recalls_task_files_and_outcome(capturing):
    converse(capturing, TASK + " and then some" * 90, OUTCOME + " And more." * 200).prompt("thanks")
    (file,) = kept_files()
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
    settle(capturing)
    for event, fields in [
        ("UserPromptSubmit", {"prompt": "Paint the kiosk banner above the walrus logo"}),
        ("UserPromptSubmit", {"prompt": "Widen the kiosk banner above the walrus logo"}),
    ]:
        assert not probe(agent, agent.payload(event, **fields))[1] & (LIBRARIES | SLOW)
    agent.send("Stop", last_assistant_message="Done.")
    assert "Widen" in kept_files()[0].read_text()


def test_a_journal_is_scrubbed_and_private_to_its_user(capturing):
    converse(capturing, f"{TASK} <private>for Quokka", "Done with ghp_" + "a1B2" * 9)
    (file,) = kept_files()
    assert "Quokka" not in file.read_text()
    assert "Done with [redacted]" in file.read_text()
    assert file.stat().st_mode & 0o077 == 0


def test_a_forgotten_journal_is_gone(capturing):
    converse(capturing)
    assert TASK in start(capturing)
    capturing.run("forget", kept_files()[0])
    assert TASK not in start(capturing)


def test_a_forgotten_conversation_stays_forgotten_though_it_goes_on(capturing):
    agent = converse(capturing)
    agent.prompt("Now paint the walrus")
    capturing.run("forget", kept_files()[0])
    agent.prompt("And then the quokka")
    agent.send("Stop", last_assistant_message="Painted.")
    settle(capturing)
    assert not kept_files()


def test_nothing_is_dropped_from_a_long_conversation(capturing):
    agent = Agent(capturing.root)
    prompts = [f"Turn {number}: never use SQLAlchemy. " + "語" * 900 for number in range(6)]
    for prompt in prompts:
        agent.prompt(prompt)
        agent.prompt(prompt)
        agent.send("Stop", last_assistant_message="Understood.")
    settle(capturing)
    (file,) = kept_files()
    assert [turn.text for turn in kept.load(str(file)).turns][::2] == prompts


def test_a_conversation_that_ends_in_mid_turn_is_kept_at_the_next_start(capturing):
    Agent(capturing.root).prompt(TASK)
    assert TASK in start(capturing)
