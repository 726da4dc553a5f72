"""When a command fails as it did in an earlier conversation, each real client's model is told what fixed it."""

import json

import pytest

from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from tests.real.clients.harness import converse

pytestmark = pytest.mark.real

COMMAND = "sh migrate.sh"
STEPS = {
    "claude": f"Bash:{COMMAND}",
    "codex": f'exec:text(await tools.exec_command({{cmd:"{COMMAND}"}}))',
    "gemini": f"run_shell_command:{COMMAND}",
    "opencode": f"bash:{json.dumps({'command': COMMAND, 'description': 'Migrate'})}",
    "hermes": f"terminal:{COMMAND}",
    "copilot": f"bash:{json.dumps({'command': COMMAND, 'description': 'Migrate'})}",
}
EARLIER = f"""
U: run the migrations
fail {COMMAND}: error: the schema lock is held by process 512
A: A stale lock file is left in var. I'll delete it.
pass {COMMAND}
"""


@pytest.mark.parametrize("client", STEPS)
def test_what_fixed_a_failure_comes_with_it(shop, client):
    shop.write("migrate.sh", "echo error: the schema lock is held by process $$ >&2; exit 3\n")
    kept.save(find_repo(str(shop.root)), conversation_of(EARLIER, "earlier"))
    shop.run("install", client)
    sent = converse(client, shop.root, ["hello"], [STEPS[client]]).sent
    assert ["A stale lock file" in request for request in (sent[0], sent[-1])] == [False, True]
