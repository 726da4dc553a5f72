import os
import re
from pathlib import Path

from examples.agent import Agent
from tests.support import Project

FACT = "The kiosk opens with the zanzibarquokka handshake, never with a plain greeting from the terminal."


def holders(*folders):
    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return {path.name for path in files if b"zanzibarquokk" in path.read_bytes()}


def test_forget_leaves_the_text_in_no_log_ledger_or_index_of_any_work_tree(project, tmp_path):
    project.commit("Start", {"MEMHOOKS.md": "---\n---\nTread softly.", "kiosk.py": "1\n"})
    project.git("worktree", "add", "-q", tmp_path / "second")
    second = Project(tmp_path / "second", init=False)
    project.run("remember", "Kiosks sleep at night.", "--personal", "--path", "kiosk.py")
    name = re.search(r"\b[g-z][2-9b-z]{7}\b", project.run("remember", FACT, "--personal", "--path", "kiosk.py").stdout)[
        0
    ]
    agents = []
    for tree in (project, second):
        tree.run("index")
        agents.append(Agent(tree.root))
        assert FACT in agents[-1].prompt("why does kiosk.py open with the zanzibarquokka handshake")
    places = (project.root / ".git", os.environ["HOME"])
    assert {"hooks.log", "records.db"} < holders(*places)

    project.run("forget", name)

    assert holders(*places) == set()
    assert "zanzibar" not in project.run("doctor", "--format", "json", status=None).stdout
    assert "Kiosks sleep" in second.run("recall", "kiosk.py").stdout
    assert "Tread softly" not in agents[0].read("kiosk.py")


def test_forgetting_a_conversation_takes_its_prompts_out_of_the_ledgers(project):
    project.commit("Start", {"MEMHOOKS.md": "---\n---\n", "kiosk.py": "1\n"})
    project.run("capture", "on")
    agent = Agent(project.root)
    agent.prompt(FACT)
    places = (project.root / ".git", os.environ["HOME"])
    assert holders(project.root / ".git/memhooks/ledgers")
    project.run("forget", agent.fields["session_id"])
    assert holders(*places) == set()
