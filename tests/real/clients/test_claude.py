import json
import shutil

import pytest

from tests.real.clients.harness import command, converse
from tests.real.clients.story import MEMORY, PROMPT, READS, TARGET
from tests.support import PROJECT_ROOT

pytestmark = pytest.mark.real

READ = READS["claude"]


def test_a_subagent_is_served_although_its_parent_was(shop):
    shop.run("install", "claude")
    delegate = 'Agent:{"description":"d","prompt":"Have a look around","run_in_background":false}'
    talk = converse("claude", shop.root, [PROMPT], [READ, delegate, READ])
    assert [MEMORY in text for text in talk.sent[:4]] == [False, True, False, True]


def test_subagents_that_start_together_never_get_each_others_pack(shop):
    shop.run("install", "claude")
    tasks = [f"Tidy up {TARGET}", "Count the sheep", "Count the goats"]
    calls = json.dumps([{"description": "d", "prompt": task, "run_in_background": False} for task in tasks])
    # Each one's transcript, which holds its task, is written about a tenth of a second after it starts.
    work = ["Read:misc/fonts.txt", "Bash:sleep 2", "Read:misc/colours.txt"]
    steps = [f"$TOGETHER({len(tasks)}){step}" for step in work for _ in tasks]
    talk = converse("claude", shop.root, [PROMPT], [f"Agent:{calls}", *steps])
    assert {task for task in tasks for text in talk.sent if MEMORY in text and task in text} == {tasks[0]}


def test_the_memory_comes_back_after_a_compaction(shop):
    shop.run("install", "claude")
    talk = converse("claude", shop.root, [PROMPT, "/compact", "continue"], [READ])
    restored = talk.sent[-1].partition("## Context restored after compaction")
    assert MEMORY not in restored[0]
    assert restored[2].count(MEMORY) == 1
    assert PROMPT in restored[2]


def test_the_plugin_recalls_and_brings_the_skill(shop, tmp_path):
    marketplace = tmp_path / "marketplace"
    for folder in (".claude-plugin", "hooks/claude"):
        shutil.copytree(PROJECT_ROOT / folder, marketplace / folder, symlinks=True)
    shutil.copy(PROJECT_ROOT / "SKILL.md", marketplace)
    command("claude", shop.root, "plugin", "validate", marketplace)
    command("claude", shop.root, "plugin", "marketplace", "add", marketplace)
    command("claude", shop.root, "plugin", "install", "memhooks@memhooks")
    talk = converse("claude", shop.root, [PROMPT], [READ])
    assert MEMORY in talk.sent[-1]
    assert "Recall why code is the way it is" in talk.sent[0]

    shop.run("install", "claude")
    assert converse("claude", shop.root, [PROMPT], [READ]).sent[-1].count(MEMORY) == 1
