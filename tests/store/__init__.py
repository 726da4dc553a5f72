"""What the store's tests share."""

import os
import time
from pathlib import Path

from memhooks.core import jobs
from memhooks.core.locks import is_held
from memhooks.core.repo import find_repo
from memhooks.store import journal


def remember(project, *arguments, **options):
    """The new memory's id."""
    return project.run("remember", *arguments, **options).stdout.split()[1]


def shared_files(project):
    return sorted((project.root / ".memhooks/memories").glob("*"))


def personal_files(kind="memories"):
    return sorted((Path(os.environ["HOME"]) / ".local/share/memhooks" / kind).rglob("*.md"))


def kept_files():
    return sorted((Path(os.environ["HOME"]) / ".local/share/memhooks/conversations").glob("*/*.jsonl"))


def settle(project):
    """Wait until the `capture` job has dealt with all that hooks noted."""
    repo, give_up = find_repo(str(project.root)), time.monotonic() + 90
    while journal.noted(repo) or is_held(jobs.lock_path(repo, "capture")):
        assert time.monotonic() < give_up
        time.sleep(0.05)


def recalled(project, *arguments):
    return {memory["id"]: memory for memory in project.json("recall", *arguments)["memories"]}
