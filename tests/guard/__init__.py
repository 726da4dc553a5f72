"""A small history with a revert and a fix in it."""

import time

from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from tests.support import Project, write_config

START = """\
import time

LIMIT = 30


def charge(card, amount):
    check(card)
    reply = gateway.post(card, amount)
    log(reply)
    return reply


def refund(card, amount):
    check(card)
    entry = ledger.find(card, amount)
    entry.close()
    return gateway.undo(entry)


def report(day):
    rows = ledger.rows(day)
    return [row.total for row in rows]
"""
POST = "    reply = gateway.post(card, amount)\n"
RETRY = """\
    # Try again while the gateway is busy.
    for attempt in range(3):
        reply = gateway.post(card, amount)
        if reply.status != 503:
            break
        time.sleep(2 ** attempt)
"""
REWORDED = """\
    for go in range( 3 ):  # a few tries
        reply = gateway.post(
            card, amount,
        )
        if reply.status != 503: break
        time.sleep(2**go)
"""
CHECK = "    if entry is None:\n        raise LookupError(card)\n"
FIXED = START.replace("    entry.close()\n", CHECK + "    entry.close()\n")
REASON = "A 503 can follow a charge that went through, so customers were billed twice."


def build(folder):
    project = Project(folder)
    day = "2024-03-{:02}T12:00:00Z".format
    project.commit("Start billing", {"pay.py": START, "MEMHOOKS.md": "---\nschema: memhooks/v1\n---\n"}, day(1))
    tried = project.commit("Retry busy gateways", {"pay.py": START.replace(POST, RETRY)}, day(2))
    message = f'Revert "Retry busy gateways"\n\nThis reverts commit {tried}.\n\n{REASON}'
    project.git("tag", "tried")
    project.git("tag", "revert", project.commit(message, {"pay.py": START}, day(3)))
    project.git("tag", "fix", project.commit("Fix the crash on refunding an unknown charge", {"pay.py": FIXED}, day(4)))


def configure(project, setting="", deadline=30):
    """A hook knows its longer deadline only once the config is parsed, so that is done and cached here."""
    write_config(f"[defaults]\ndeadline = {deadline}\n{setting}\n")
    time.sleep(0.02)  # a file that has only just changed is not cached
    load_settings(find_repo(str(project.root)))


def edit(agent, old, new, path="pay.py"):
    """Replace whole lines, as the agent's Edit tool does. Returns the lines of ours that warn."""
    text = (agent.root / path).read_text()
    start = text[: text.index(old)].count("\n") + 1
    return warnings(agent.edit(path, start, old.count("\n"), new.encode().splitlines(keepends=True)))


def warnings(text):
    return [line for line in text.splitlines() if line.startswith("Warning")]


def short(project, name):
    return project.git("rev-parse", name)[:8]
