"""Stored memories that come at every start."""

import pytest

from examples.agent import Agent
from tests.support import write_config


@pytest.fixture
def app(project):
    write_config("[defaults]\ndeadline = 30\n")
    project.commit("wip", {"MEMHOOKS.md": "---\n---\n", "a.py": ""}, date="2020-01-01T00:00:00Z")
    return project


def store(project, name, text, fields):
    project.write(f".memhooks/memories/{name}.md", f"---\nid: {name}\ndate: 2019-05-01\n{fields}\n---\n{text}\n")


def test_old_rules_with_no_path_come_at_a_start_and_again_after_a_compaction(app):
    store(app, "critical", "Never deploy on a Friday.", "importance: critical")
    store(app, "liking", "Tabs, not spaces.", "type: preference")
    store(app, "placed", "Only about one file.", "importance: critical\npaths: [a.py]")
    store(app, "ordinary", "Nothing special.", "importance: high")
    store(app, "former", "Spaces, not tabs.", "type: preference")
    store(app, "latter", "The indent changed.", "supersedes: [former]")
    agent = Agent(app.root)
    quoted = ["> Never deploy on a Friday.", "> Tabs, not spaces."]
    assert [line for line in agent.send("SessionStart").split("\n") if line.startswith(">")] == quoted
    assert agent.prompt("thanks") == ""
    assert "\n".join(quoted[:1]) in agent.send("SessionStart", source="compact")
    assert "Friday" in Agent(app.root).send("SubagentStart", agent_id="helper")


def test_rules_stay_within_200_tokens_and_the_rest_are_counted(app):
    for number in range(12):
        store(app, f"rule{number}", f"Preference number {number} holds everywhere.", "type: preference")
    store(app, "critical", "Never deploy on a Friday.", "importance: critical")
    rules, note = Agent(app.root).send("SessionStart").split("\n\n")[1:]
    assert "Friday" in rules.split("\n")[1]
    assert 600 < len(rules) <= 800
    assert note == f"{12 - rules.count('holds everywhere.')} more standing rules did not fit."
