"""`mute` and `unmute`, as a user types them."""

import json
import socket

import pytest

from examples.agent import Agent
from examples.talk import conversation_of
from memhooks.core.questions import Answer, Candidate, Question
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.recall.mutes import Mutes
from memhooks_adapters.base import Memory, Request
from tests import guard
from tests.support import Project, write_config


@pytest.fixture
def billing(tmp_path):
    write_config("[defaults]\ndeadline = 30\n")
    guard.build(tmp_path / "billing")
    return Project(tmp_path / "billing", init=False)


def recalled(project):
    return [memory["id"] for memory in project.json("recall", "pay.py")["memories"]]


def test_a_muted_commit_neither_comes_nor_warns_but_can_be_looked_up(billing):
    revert = billing.git("rev-parse", "revert")
    assert revert in recalled(billing)
    assert "Retry busy gateways" in billing.run("mute", "commit", revert[:8]).stdout
    assert revert not in recalled(billing) and revert[:8] in billing.run("mute").stdout
    reply = Agent(billing.root).edit("pay.py", 8, 1, guard.RETRY.encode().splitlines(keepends=True))
    assert "Warning" not in reply and guard.REASON not in reply
    billing.run("check")
    assert "[muted]" in billing.run("search", "billed twice").stdout
    assert "[muted]" in billing.run("show", revert).stdout
    billing.run("unmute", revert[:10])
    assert revert[:8] in billing.run("check", status=1).stdout
    assert "is not muted" in billing.run("unmute", revert[:8], status=1).stderr


def test_a_muted_memory_takes_nobodys_place(billing):
    for number in range(12):
        fields = f"id: note{number}\ndate: 2024-01-01\npaths: [pay.py]"
        billing.write(f".memhooks/memories/{number}.md", f"---\n{fields}\n---\nThe ledger has column {number}.\n")
    before = recalled(billing)
    billing.run("mute", before[0])
    after = recalled(billing)
    assert len(after) == len(before) == 10 and before[0] not in after


def test_a_conversation_is_muted_with_its_excerpts(billing):
    script = "U: Speed it up\nA: One way.\nedit pay.py: import threading\nU: no, never use threads here\nA: Right."
    kept.save(find_repo(str(billing.root)), conversation_of(script, "earlier-talk"))
    (excerpt,) = [id for id in recalled(billing) if "#" in id]
    billing.run("mute", "earlier-talk")
    assert excerpt not in recalled(billing)
    assert "whole conversation" in billing.run("unmute", excerpt, status=1).stderr
    billing.run("forget", "earlier-talk")
    assert "Nothing is muted" in billing.run("mute").stdout


def test_mutes_follow_a_project_to_its_new_origin(billing):
    revert = billing.git("rev-parse", "revert")
    billing.run("mute", revert)
    billing.git("remote", "add", "origin", "https://example.invalid/shop/billing.git")
    assert revert not in recalled(billing)
    billing.run("unmute", revert)
    assert revert in recalled(billing)


@pytest.mark.parametrize("text", ["{", json.dumps({"version": 2, "mutes": []})])
def test_a_file_that_cannot_be_read_is_named_and_left_alone(billing, home, text):
    assert "no memory has the id nonsense" in billing.run("mute", "nonsense", status=1).stderr
    billing.run("mute", billing.git("rev-parse", "fix"))
    (file,) = home.rglob("mutes.json")
    file.write_text(text)
    assert str(file) in billing.run("mute", billing.git("rev-parse", "revert"), status=1).stderr
    assert file.read_text() == text and recalled(billing)


def test_a_servers_memory_is_muted_as_it_is_cited_even_while_the_server_is_down(billing):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        write_config(f'[defaults]\nbackends = ["local", "mem0"]\n[backends.mem0]\ntype = "mem0"\nurl = "{url}"\n')
        assert "did not confirm" in billing.run("mute", "mem0", "note%207").stdout
    offered = [Candidate(Memory(id, "Refunds wait.", backend="mem0")) for id in ("note 7", "note 8")]
    answer = Answer("mem0", Question(Request(kind="task"), "", "", 3), offered)
    (left,) = Mutes(find_repo(str(billing.root))).left_of([answer])
    assert [memory.id for memory in left.memories] == ["note 8"]
