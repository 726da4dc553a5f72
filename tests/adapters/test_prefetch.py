"""Cues are put to servers at a conversation's start, and the first prompt finds their answers waiting."""

import stat
import time

import pytest

from examples.agent import Agent
from memhooks import api
from memhooks.core import state
from memhooks.remote import prefetched
from tests.adapters.stub import KEY, configure, found, hook_file

CUE = "Why are failed payments retried only once?"


def start(project):
    """A conversation whose prefetch has ended, which it shows by removing its marker."""
    agent = Agent(project.root)
    agent.send("SessionStart", source="startup")
    give_up = time.monotonic() + 60
    while any(not path.suffix for path in project.root.glob(".git/memhooks/jobs/*")):
        assert time.monotonic() < give_up
        time.sleep(0.05)
    return agent


def kept(home):
    return [*home.glob(".cache/memhooks/prefetched/*")]


@pytest.fixture
def agent(project, stub):
    """The server says "Early" during the start, and "Late" after it."""
    configure(stub.url, project="deadline = 30")
    hook_file(project, recall_queries=[CUE], exclude=["gateway"])
    stub.answer = lambda call: found(f"Early answer. {KEY}", "Early, of the old gateway.")
    agent = start(project)
    stub.answer = lambda call: found("Late answer.")
    stub.calls.clear()
    return agent


def test_the_first_prompt_asks_only_about_itself_and_excludes_hold(agent, stub):
    text = agent.prompt("speed up the checkout")
    assert "Early answer." in text and "old gateway" not in text
    assert [call.body["query"] for call in stub.calls] == ["speed up the checkout"]


def test_a_command_always_asks(agent, project):
    assert [memory["text"] for memory in api.recall(cwd=project.root)["memories"]] == ["Late answer."]


def test_it_is_the_users_alone_and_holds_no_key(agent, home):
    [path] = kept(home)
    assert (stat.S_IMODE(path.stat().st_mode), stat.S_IMODE(path.parent.stat().st_mode)) == (0o600, 0o700)
    assert KEY.encode() not in path.read_bytes()


def test_it_expires(agent, home):
    [path] = kept(home)
    subject, saved, answer = state.load(str(path))
    state.save(str(path), (subject, saved - prefetched.LIFE_SECONDS, answer))
    assert "Late answer." in agent.prompt("ok") and not kept(home)


def test_a_sweep_deletes_only_what_has_expired(agent, home, monkeypatch):
    prefetched.sweep()
    assert kept(home)
    monkeypatch.setattr(prefetched, "LIFE_SECONDS", 0)
    prefetched.sweep()
    assert not kept(home)


@pytest.mark.parametrize("change", [{"bank": "docs"}, {"exclude": ["other"]}, {"tags": ["pay"]}, "key"])
def test_another_question_is_asked_anew(agent, project, monkeypatch, change):
    if change == "key":
        monkeypatch.setenv("MEMORY_SERVER_KEY", "somebody-elses-key")
    else:
        hook_file(project, **{"recall_queries": [CUE], "exclude": ["gateway"], **change})
    text = agent.prompt("ok")
    assert "Late answer." in text and "Early" not in text


def test_a_bank_that_is_no_longer_allowed_is_not_served(project, stub, home):
    config = configure(stub.url, project="deadline = 30")
    hook_file(project, recall_queries=[CUE], bank="docs")
    stub.answer = lambda call: found("Early answer.")
    agent = start(project)
    assert kept(home)
    config.write_text(config.read_text().replace(', "docs"', ""))
    text = agent.prompt("ok")
    assert "`docs` is not allowed" in text and "Early" not in text


def test_a_server_that_is_too_slow_for_a_hook_still_answers_cues(project, stub):
    configure(stub.url, project="deadline = 30")
    hook_file(project, recall_queries=[CUE])
    stub.answer = lambda call: found("Early answer.")
    agent = start(project)
    stub.answer = lambda call: (504, {})
    api.recall("speed up the checkout", cwd=project.root)  # hooks now leave the server alone
    assert "Early answer." in agent.prompt("speed up the checkout")


def test_a_cue_that_is_sent_with_the_prompt_waits_for_it(project, stub, home):
    configure(stub.url, "generic", 'request = {q = "{query} {prompt}"}', "deadline = 30")
    hook_file(project, recall_queries=[CUE])
    start(project)
    assert not stub.calls and not kept(home)
