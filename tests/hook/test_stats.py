"""`stats`, after conversations played through the real hook."""

import time
from pathlib import Path

import pytest

from examples.agent import Agent
from memhooks.core.repo import find_repo
from memhooks.store import usage
from tests.hook import LONG_AGO
from tests.support import write_config

NOTES = {"shown001": "Walruses", "read0002": "Pelicans", "cited003": "Otters", "unused04": "Herons"}


@pytest.fixture
def shop(project):
    write_config("[defaults]\ndeadline = 30\n")
    project.commit("Start", {"pay.py": "x = 1\n", "MEMHOOKS.md": "---\nschema: memhooks/v1\n---\n"}, LONG_AGO)
    for id, subject in NOTES.items():
        text = f"---\nid: {id}\ndate: 2024-01-01\npaths: [pay.py]\n---\n{subject} pay by the month.\n"
        project.write(f".memhooks/memories/{subject}-pay.md", text)
    project.run("index")
    return project


def record(project):
    return "".join(file.read_text() for file in Path(find_repo(str(project.root)).state("usage")).iterdir())


def test_it_tells_what_came_and_what_was_used(shop):
    assert "No hook has run" in shop.run("stats").stdout
    agents = [Agent(shop.root) for _ in range(3)]
    replies = [agent.prompt("Round the totals in pay.py") for agent in agents]
    shop.run("show", "shown001")
    replies.append(agents[0].read(".memhooks/memories/Pelicans-pay.md"))
    agents[0].send("Stop", last_assistant_message="As cited003 says, it is monthly. See also unused045.")
    week = shop.json("stats")
    uses = {use["ref"]: [mark for mark in ("opened", "cited", "unused") if use[mark]] for use in week["memories"]}
    assert uses == {"shown001": ["opened"], "read0002": ["opened"], "cited003": ["cited"], "unused04": ["unused"]}
    assert week["hooks"] == 5 and week["milliseconds"] > 0
    assert week["tokens"] == sum(-(-len(reply.encode()) // 4) for reply in replies)
    assert "memhooks mute unused04" in shop.run("stats").stdout
    assert not any(subject in record(shop) for subject in NOTES.values())
    shop.run("mute", "unused04")
    assert "memhooks mute" not in shop.run("stats").stdout
    shop.run("forget", "cited003")
    assert "cited003" not in record(shop) and "shown001" in record(shop)


def test_git_show_opens_a_commit(shop):
    commit = shop.commit("Round half to even\n\nThe bank does, and totals drifted by a cent.", {"tax.py": "y = 1\n"})
    shop.run("index")
    agent = Agent(shop.root)
    assert commit[:8] in agent.send("SessionStart", source="startup")
    agent.send("PostToolUse", tool_name="Bash", tool_input={"command": f"git --no-pager show --stat {commit[:7]}"})
    assert [use["ref"] for use in shop.json("stats")["memories"] if use["opened"]] == [commit[:8]]


def test_only_a_week_is_kept_and_a_torn_line_is_passed_over(project, monkeypatch):
    repo, now = find_repo(str(project.root)), time.time()
    for days_ago in (9, 6, 0):
        monkeypatch.setattr(time, "time", lambda days_ago=days_ago: now - days_ago * 86_400)
        usage.note_cost(repo, 0.02, days_ago)
    files = sorted(Path(repo.state("usage")).iterdir())
    files[-1].write_text(files[-1].read_text() + f"{int(now)}\t3")
    assert len(files) == 2 and [cost[1:] for cost in usage.costs(repo)] == [(20, 6), (20, 0)]
