"""What a hook with nothing to say may import and start."""

import subprocess
import sys
import time

import pytest

from examples.agent import Agent
from tests.support import write_config

LIBRARIES = {"frontmatter", "yaml", "pydantic", "pathspec", "httpx", "tomlkit", "numpy", "turbohtml"}
SLOW = {"dataclasses", "argparse", "tomllib", "pathlib", "subprocess", "importlib.metadata", "json", "re", "typing"}
# The example keeps no conversations or reviews.
UNUSED = {"memhooks.local.conversations", "memhooks.local.reviews", "memhooks.guard.rejections"}
FOR_A_LIKELY_WARNING = {"memhooks.guard.shapes", "memhooks.recall.mutes"}
PROBE = """
import sys
before, started = set(sys.modules), []
sys.addaudithook(lambda name, _: name.startswith(("subprocess", "os.exec", "os.fork", "os.posix_spawn", "os.system"))
                 and started.append(name))
from memhooks.cli import main
main(["hook", "claude"])
print(*started, *(set(sys.modules) - before), file=sys.stderr)
sys.exit(len(started))
"""


def probe(agent, payload):
    done = subprocess.run([sys.executable, "-c", PROBE], input=payload, capture_output=True, cwd=agent.root)
    assert done.returncode == 0, done.stderr
    return done.stdout, set(done.stderr.decode().split())


@pytest.mark.parametrize(
    ("event", "fields"),
    [
        ("PostToolUse", {"tool_name": "Read", "tool_input": {"file_path": "billing/charge.py"}}),
        (
            "PostToolUse",
            {"tool_name": "Edit", "tool_input": {"file_path": "billing/charge.py", "new_string": "ATTEMPTS"}},
        ),
        ("PostToolUse", {"tool_name": "Bash", "tool_input": {"command": "sed -n 1,9p auth/tokens.py | grep x"}}),
        ("UserPromptSubmit", {"prompt": "thanks"}),
    ],
)
def test_an_idle_hook_imports_nothing_slow_and_starts_no_process(example, event, fields):
    write_config("[defaults]\ndeadline = 30\n")
    example.run("recall", "billing/charge.py", "auth/tokens.py")
    agent = Agent(example.root)
    assert agent.send(event, **fields)
    agent.send(event, **fields)
    reply, modules = probe(agent, agent.payload(event, **fields))
    assert reply == b""
    assert "memhooks.hook.ledger" in modules
    assert modules & (LIBRARIES | SLOW | UNUSED | FOR_A_LIKELY_WARNING | {"_sqlite3"}) == set()


def test_a_recalling_hook_imports_no_library_either(example):
    example.run("recall", "billing/charge.py")
    Agent(example.root).read("billing/charge.py")
    agent = Agent(example.root)
    reply, modules = probe(
        agent, agent.payload("PostToolUse", tool_name="Read", tool_input={"file_path": "billing/charge.py"})
    )
    assert b"billed twice" in reply
    assert not modules & (LIBRARIES | SLOW | UNUSED)


def test_the_first_edit_of_a_file_that_was_read_starts_no_process(example):
    write_config("[defaults]\ndeadline = 30\n")
    example.run("recall", "billing/charge.py")
    agent = Agent(example.root)
    agent.read("billing/charge.py")
    give_up = time.monotonic() + 60
    while any(not job.suffix for job in example.root.glob(".git/memhooks/jobs/*")) and time.monotonic() < give_up:
        time.sleep(0.05)
    change = agent.make_edit("billing/charge.py", 1, 0, [b"# Money moves here.\n"])
    _, modules = probe(agent, agent.payload("PostToolUse", **change))
    assert "memhooks.maintain.eligibility" in modules
    assert "subprocess" not in modules
