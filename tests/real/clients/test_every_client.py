"""Each real client, wired by `memhooks install` and started at the root, sends the model the recalled memory."""

import os

import pytest

from tests.real.clients.harness import command, converse
from tests.real.clients.registry import PINS
from tests.real.clients.story import MEMORY, PROMPT, READS, TARGET

pytestmark = pytest.mark.real

# A subagent that runs in the background ends with its parent, so the parent is held until both have asked.
BOTH_END = ["$TOGETHER(2)say:done"] * 2
DELEGATIONS = {
    "claude": [f'Agent:{{"description":"d","prompt":"Tidy up {TARGET}","run_in_background":false}}'],
    "hermes": [f'delegate_task:{{"goal":"Tidy up {TARGET}"}}', *BOTH_END],
    "codex": [f'collaboration.spawn_agent:{{"task_name":"t","message":"Tidy up {TARGET}"}}', *BOTH_END],
    "gemini": [f'invoke_agent:{{"agent_name":"generalist","prompt":"Tidy up {TARGET}"}}'],
    "opencode": [f'task:{{"description":"d","prompt":"Tidy up {TARGET}","subagent_type":"general"}}'],
    "copilot": [f'task:{{"description":"d","prompt":"Tidy up {TARGET}","agent_type":"general-purpose","name":"n"}}'],
}


def memhooks_off_path():
    return {
        "PATH": os.pathsep.join(folder for folder in os.get_exec_path() if not os.path.exists(f"{folder}/memhooks"))
    }


@pytest.mark.parametrize("client", PINS)
def test_a_read_brings_the_memory_in_the_same_turn_and_once(shop, client):
    shop.run("install", client)
    talk = converse(client, shop.root, [PROMPT, f"Now look over {TARGET} again"], [READS[client]] * 2)
    assert [text.count(MEMORY) for text in talk.sent] == [0, 1, 1, 1]


@pytest.mark.parametrize("client", PINS)
def test_a_path_in_the_prompt_brings_it_with_user_settings_and_no_memhooks_on_path(shop, client):
    shop.run("install", client, "--user")
    talk = converse(client, shop.root, [f"Tidy up {TARGET}"], env=memhooks_off_path())
    assert MEMORY in talk.sent[0]


@pytest.mark.parametrize("client", ["claude", "hermes"])
def test_without_the_cue_it_does_not_come(shop, client):
    shop.write("billing/MEMHOOKS.md", "Mind the gap.\n")
    shop.run("install", client)
    talk = converse(client, shop.root, [PROMPT], [READS[client]])
    assert "Mind the gap." in talk.sent[-1]
    assert MEMORY not in talk.sent[-1]


@pytest.mark.parametrize("client", DELEGATIONS)
def test_a_subagent_starts_with_the_pack_for_its_task(shop, client):
    shop.run("install", client)
    talk = converse(client, shop.root, [PROMPT], DELEGATIONS[client])
    assert MEMORY not in talk.sent[0]
    assert any(MEMORY in text for text in talk.sent)


@pytest.mark.parametrize("client", ["claude", "codex", "gemini", "opencode", "copilot"])
def test_a_teammate_without_memhooks_is_not_blocked(shop, home, client):
    shop.run("install", client)
    (home / ".local/share/memhooks/bin/memhooks").unlink()
    talk = converse(client, shop.root, [PROMPT], [READS[client]], env=memhooks_off_path())
    assert "def charge" in talk.sent[-1]
    assert MEMORY not in talk.sent[-1]
    assert "not found" not in talk.output


@pytest.mark.parametrize("client", PINS)
def test_the_client_lists_the_registered_server(project, client):
    project.run("install", client, "--user", "--mcp")
    assert "memhooks" in command(client, project.root, "mcp", "list")
