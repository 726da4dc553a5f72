"""What the store's tests share."""

import os
from pathlib import Path


def remember(project, *arguments, **options):
    """The new memory's id."""
    return project.run("remember", *arguments, **options).stdout.split()[1]


def shared_files(project):
    return sorted((project.root / ".memhooks/memories").glob("*"))


def personal_files(kind="memories"):
    return sorted((Path(os.environ["HOME"]) / ".local/share/memhooks" / kind).rglob("*.md"))


def recalled(project, *arguments):
    return {memory["id"]: memory for memory in project.json("recall", *arguments)["memories"]}
