"""A repository whose only hook file is in a subfolder, with the agent at the root."""

import pytest

from examples.agent import Agent
from tests.hook import LONG_AGO
from tests.hook.test_idle import LIBRARIES, SLOW, probe
from tests.support import write_config

QUESTION = "Why is the walrus pool size so small?"


@pytest.fixture
def pool(project):
    write_config("[defaults]\ndeadline = 30\n")
    project.commit("Keep the walrus pool size small\n\nA large pool ran out of sockets.", {"a.py": "1"}, LONG_AGO)
    return project


@pytest.mark.parametrize("index_version", [2, 4])
def test_a_prompt_at_the_root_is_answered(pool, index_version):
    pool.commit("More", {"billing/MEMBERS.md": "x", "billing/MEMHOOKS.md": "Mind the gap.\n"}, LONG_AGO)
    pool.git("update-index", f"--index-version={index_version}")
    reply = Agent(pool.root).prompt(QUESTION)
    assert "ran out of sockets" in reply
    assert "Mind the gap" not in reply


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit"])
def test_with_no_hook_file_nothing_is_started_imported_or_written(pool, event):
    pool.commit("More", {"docs/WEBHOOKS.md": "x"}, LONG_AGO)
    agent = Agent(pool.root)
    agent.prompt("thanks")  # caches the config
    reply, modules = probe(agent, agent.payload(event, prompt=QUESTION))
    assert reply == b""
    assert not modules & (LIBRARIES | SLOW)
    assert not (pool.root / ".git/memhooks").exists()
