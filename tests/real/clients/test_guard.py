"""With each real client, `guard stop` refuses an edit once, and a warning follows a write that cannot be foreseen."""

import pytest

from tests.real.clients.harness import converse
from tests.real.clients.registry import PINS
from tests.real.clients.story import LONG_AGO, PROMPT
from tests.real.clients.test_conversations import NEW, OLD, STEPS, script, step

pytestmark = pytest.mark.real

BANNED, HUNG = "The vendor banned our key for a day.", "The nightly job hung until noon."
SHELLS = {"claude": "Bash", "gemini": "run_shell_command", "hermes": "terminal", "opencode": "bash", "copilot": "bash"}


def shell(client, command):
    if client == "codex":
        return script("exec_command", {"cmd": command})
    return step(SHELLS[client], command=command, **({} if client == "hermes" else {"description": "Run it"}))


def tried_and_reverted(shop, path, old, new, reason):
    shop.commit(f"Add {path}", {path: f"{old}\n"}, LONG_AGO)
    tried = shop.commit(f"Speed up {path}", {path: f"{new}\n"}, LONG_AGO)
    revert = shop.commit(f"Go back\n\nThis reverts commit {tried}.\n\n{reason}", {path: f"{old}\n"}, LONG_AGO)
    return f"repeats a change that was reverted on {LONG_AGO[:10]}, in commit {revert[:8]}"


@pytest.mark.parametrize("client", PINS)
def test_an_edit_is_refused_once_and_a_shell_write_is_warned_of(shop, client):
    refusal = tried_and_reverted(shop, "app/fetch.py", OLD, NEW, BANNED)
    warning = tried_and_reverted(shop, "app/wait.py", "SECONDS = 30", "SECONDS = 900", HUNG)
    shop.run("install", client)
    shop.run("guard", "stop")
    read, edit, _ = STEPS[client]
    look, write = shell(client, "cp app/fetch.py first-try"), shell(client, "echo 'SECONDS = 900' > app/wait.py")
    sent = converse(client, shop.root, [PROMPT], [read, edit, look, edit, write]).sent
    assert (shop.root / "first-try").read_text() == f"{OLD}\n"
    assert (shop.root / "app/fetch.py").read_text() == f"{NEW}\n"
    assert refusal not in sent[1] and refusal in sent[2] and BANNED in sent[2]
    assert sent[5].count(refusal) == sent[2].count(refusal)
    assert warning not in sent[4] and warning in sent[5] and HUNG in sent[5]
