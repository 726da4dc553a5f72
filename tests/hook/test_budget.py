"""The reserve, and the difference between finding nothing, running out and not being ready."""

import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core import jobs
from memhooks.core.locks import Lock
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from tests.hook import LONG_AGO, cited
from tests.hook.test_idle import LIBRARIES, SLOW, probe
from tests.support import write_config

CAP = 2500
SUBJECTS = [
    "walrus tusk",
    "pelican beak",
    "otter whisker",
    "heron plume",
    "badger claw",
    "lizard scale",
    "moose antler",
]
CRITICAL = "Payouts go out only after the second signature."
CORRECTION = "no, never use threads here, because the vendor bans our key"


def store(project, name, text, path, importance="medium"):
    fields = f"id: {name}\nimportance: {importance}\ndate: 2024-01-01\npaths: [{path}]"
    project.write(f".memhooks/memories/{name}.md", f"---\n{fields}\n---\n{text}\n")


@pytest.fixture
def shop(project):
    write_config(f"[defaults]\ndeadline = 30\nconversation_tokens = {CAP}\n")
    files = dict.fromkeys(["pay.py", "sync.py", *(f"part{number}.py" for number in range(len(SUBJECTS)))], "x = 1\n")
    project.commit("Start", files | {"MEMHOOKS.md": "---\nschema: memhooks/v1\n---\n"}, LONG_AGO)
    store(project, "signature", CRITICAL, "pay.py", "critical")
    script = f"U: Make the sync faster\nA: Here is one way.\nedit sync.py: import threading\nU: {CORRECTION}\nA: Right."
    kept.save(find_repo(str(project.root)), conversation_of(script, "earlier-talk"))
    return project


def test_prompts_spend_the_budget_and_what_matters_still_comes(shop):
    for number, subject in enumerate(SUBJECTS):
        store(shop, f"note{number}", f"The {subject} is measured twice. " * 60, f"part{number}.py")
    store(shop, "ordinary", "The payout report is sorted by day.", "pay.py")
    shop.run("index")
    agent = Agent(shop.root)
    replies = [agent.prompt(f"Change the {subject} in part{number}.py") for number, subject in enumerate(SUBJECTS)]
    assert "walrus tusk" in replies[0] and not replies[-1]
    replies.append(agent.edit("pay.py", 1, 1, [b"x = 2\n"]))
    assert CRITICAL in replies[-1] and "sorted by day" not in replies[-1]
    replies.append(agent.read("sync.py"))
    assert CORRECTION in replies[-1]
    assert "".join(replies).count("out of budget") == 1
    assert len("".join(replies).encode()) <= 4 * CAP

    read = agent.payload("PostToolUse", tool_name="Read", tool_input={"file_path": "sync.py", "offset": 1, "limit": 1})
    for payload in (read, agent.payload("UserPromptSubmit", prompt="thanks")):
        reply, modules = probe(agent, payload)
        assert reply == b"" and not modules & (LIBRARIES | SLOW | {"_sqlite3"})
    checks = shop.json("doctor", status=None)["checks"]
    assert [check["message"] for check in checks if check["topic"] == "budget"] == [
        "1 conversation ran out of budget in the last 7 days"
    ]
    assert "out of budget" not in agent.send("SessionStart", source="compact")


@pytest.mark.parametrize("is_committed", [False, True])
def test_on_the_reserve_a_correction_follows_its_file_through_a_rename(shop, is_committed):
    for number, subject in enumerate(SUBJECTS):
        store(shop, f"note{number}", f"The {subject} is measured twice. " * 60, f"part{number}.py")
    shop.commit("Fix the lost rows\n\nThey were dropped, because the cursor moved.", {"sync.py": "cursor = 0\n"})
    shop.git("mv", "sync.py", "mirror.py")
    if is_committed:
        shop.commit("wip")
    shop.run("recall", "mirror.py")  # waits for blame, which a hook would race
    agent = Agent(shop.root)
    replies = [agent.prompt(f"Change the {subject} in part{number}.py") for number, subject in enumerate(SUBJECTS)]
    assert "out of budget" in "".join(replies)
    given = agent.edit("mirror.py", 2, 1, [b"x = 2\n"])
    assert CORRECTION in given and not cited(given)


def test_a_small_budget_has_a_reserve_too(shop):
    write_config("[defaults]\ndeadline = 30\nconversation_tokens = 500\n")
    for number, subject in enumerate(SUBJECTS):
        store(shop, f"note{number}", f"The {subject} is measured twice. " * 60, f"part{number}.py")
    shop.run("index")
    agent = Agent(shop.root)
    replies = [agent.prompt(f"Change the {subject} in part{number}.py") for number, subject in enumerate(SUBJECTS)]
    assert "walrus tusk" in replies[0] and not replies[-1]
    assert CRITICAL in agent.edit("pay.py", 1, 1, [b"x = 2\n"])


def test_what_matters_takes_the_first_places_of_a_reply(shop):
    store(shop, "signature", CRITICAL, "sync.py", "critical")
    for number in range(5):
        store(shop, f"note{number}", f"The walrus tusk ledger has column {number}.", "sync.py", "high")
    shop.run("index")
    agent = Agent(shop.root)
    agent.send("UserPromptSubmit", prompt="Sort the walrus tusk ledger by column")
    reply = agent.read("sync.py")
    assert CRITICAL in reply and reply.index(CRITICAL) < reply.index(CORRECTION)


def test_a_clone_that_is_still_indexing_says_so_once(shop):
    agent = Agent(shop.root)
    with Lock(jobs.lock_path(find_repo(str(shop.root)), "index")):  # as the indexer does
        replies = [agent.read(f"part{number}.py") for number in range(2)]
    assert "still being indexed" in replies[0] and not replies[1]
    shop.run("index")
    assert not Agent(shop.root).read("part0.py")
