"""Each real client holds a conversation with a correction, and the next conversation's model receives it."""

import json
import time

import pytest

from memhooks.local.conversations import kept
from memhooks.local.conversations.kept import Edit
from memhooks.transcripts.reader import READERS
from tests.real.clients.harness import converse
from tests.store import kept_files, settle

pytestmark = pytest.mark.real

FILE = "$PROJECT/app/fetch.py"
OLD, NEW = "WORKERS = None", "WORKERS = ThreadPoolExecutor(8)"
TASK, REPLY = "Speed up the download step", "I gave it a pool of eight."
CORRECTION = "no, never use threads here, because the vendor bans our key"
PATCH = f"*** Begin Patch\n*** Update File: app/fetch.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
FAILING = "cat missing.txt"


def step(tool, **arguments):
    return f"{tool}:{json.dumps(arguments)}"


def script(tool, argument):
    return f"exec:text(await tools.{tool}({json.dumps(argument)}))"


# A read, an edit and a command that fails.
STEPS = {
    "claude": [f"Read:{FILE}", step("Edit", file_path=FILE, old_string=OLD, new_string=NEW), f"Bash:{FAILING}"],
    "codex": [
        script("exec_command", {"cmd": "cat app/fetch.py"}),
        script("apply_patch", PATCH),
        script("exec_command", {"cmd": FAILING}),
    ],
    "gemini": [
        f"read_file:{FILE}",
        step("replace", file_path=FILE, old_string=OLD, new_string=NEW, instruction="Use a pool"),
        f"run_shell_command:{FAILING}",
    ],
    "opencode": [
        f"read:{FILE}",
        step("edit", filePath=FILE, oldString=OLD, newString=NEW),
        step("bash", command=FAILING, description="Look"),
    ],
    "hermes": [
        f"read_file:{FILE}",
        step("patch", mode="replace", path=FILE, old_string=OLD, new_string=NEW),
        f"terminal:{FAILING}",
    ],
    "copilot": [
        f"view:{FILE}",
        step("edit", path=FILE, old_str=OLD, new_str=NEW),
        step("bash", command=FAILING, description="Look"),
    ],
}


def spoken(conversation):
    """Hermes has the model speak once more after an edit, so its stock reply is left out."""
    return [(turn.speaker, turn.text) for turn in conversation.turns if turn.text not in ("", "done")]


@pytest.mark.parametrize("client", READERS)
def test_a_correction_reaches_the_next_conversation(shop, client):
    shop.commit("Add the download step", {"app/fetch.py": f"{OLD}\n", "app/MEMHOOKS.md": "Mind the gap.\n"})
    shop.run("install", client)
    shop.run("capture", "on")
    first = converse(client, shop.root, [TASK, CORRECTION], [*STEPS[client], f"say:{REPLY}"])
    assert "Mind the gap." in first.sent[-1]  # so a pack of ours is in the transcript

    settle(shop)
    [file], give_up = kept_files(), time.monotonic() + 20
    while (captured := kept.load(str(file))).from_hooks or captured.turns[-1].text != "done":  # the job's second look
        assert time.monotonic() < give_up, captured
        time.sleep(0.1)
    assert spoken(captured) == [("user", TASK), ("agent", REPLY), ("user", CORRECTION)]
    work = captured.turns[1]
    assert (work.read, work.edits) == (["app/fetch.py"], [Edit("app/fetch.py", [NEW], [OLD])])
    assert [(run.command, "No such file" in run.failure) for run in work.runs] == [(FAILING, True)]

    shop.run("capture", "off")
    file.unlink()
    imported = shop.run("import")
    assert (imported.stderr, kept.load(str(file))) == ("", captured)
    later = converse(client, shop.root, ["The nightly job is slow"], STEPS[client][:1])
    assert CORRECTION in later.sent[-1]
