"""Where Markdown records live, and whether they have changed."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.config import identity_of
from memhooks.core.repo import HOOK_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from memhooks.core.repo import Repo

    Stamps: TypeAlias = dict[str, tuple[int, int, int, int] | None]

STORE = ".memhooks/memories"
JOURNAL = "conversation"  # the type of a kept conversation
# Looked at even when git does not track them. Tracked folders with one of FOLDER_NAMES count at any depth.
USUAL_FOLDERS = (STORE, ".claude/memory", "adr", "decisions", "doc/adr", "docs/adr", "docs/adrs", "docs/decisions")
FOLDER_NAMES = ("adr", "adrs", "decisions", "decision-records", "architecture-decisions", "postmortems", "post-mortems")
# After any placeholder for a number, as in `0000-template`. A record about an e-mail template is none of these.
_SCAFFOLDS = ("readme", "template", *(f"{kind}{gap}template" for kind in ("adr", "madr", "decision") for gap in "-_"))
_MAX_DEPTH = 6


def personal_folders(repo: Repo, kind: str = "memories") -> list[str]:
    """The user's own memories of this project. New ones go in the first; the rest go by its earlier names."""
    identity, data, folders = identity_of(repo), state.user_dir("data"), {}
    for project in identity.names:
        name = "".join(c if c.isalnum() else "-" for c in project.replace("\\", "/").rpartition("/")[2])
        folders[project] = os.path.join(data, kind, f"{name[:40]}-{state.digest(project)}")
    identity.keep([project for project, folder in folders.items() if os.path.isdir(folder)])
    state.make_private(data)  # a memory's file is named after its first words
    return [*folders.values()]


def journal_folders(repo: Repo) -> list[str]:
    """Where earlier releases kept conversations, as Markdown."""
    return personal_folders(repo, "journals")


def source_of(repo: Repo, path: str) -> str:
    """How a record's file is cited. A personal one's place on this machine is nobody's business."""
    name = os.path.basename(path)
    return f"personal/{name}" if path.startswith(state.user_dir("data")) else repo.relative(path) or name


def scan(repo: Repo, tracked_folders: list[str]) -> tuple[Stamps, Stamps]:
    """What `walk` finds in every folder of records."""
    in_repo = [repo.absolute(name) for name in (*USUAL_FOLDERS, *tracked_folders)]
    return walk([folder for folder in in_repo if repo.relative(folder) is not None] + personal_folders(repo))


def walk(roots: list[str]) -> tuple[Stamps, Stamps]:
    """The stamps of these folders, missing ones too, and of the records in them, by path on disk."""
    folders: Stamps = {}
    files: Stamps = {}
    pending = [(folder, 0) for folder in roots]
    for folder, depth in pending:
        if folder in folders:
            continue
        folders[folder] = state.stamp(folder)
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and depth < _MAX_DEPTH:
                pending.append((entry.path, depth + 1))
            elif _is_record(entry.name) and entry.is_file(follow_symlinks=False):
                files[entry.path] = state.stamp(entry.path)
    return folders, files


def _is_record(name: str) -> bool:
    stem, _, ending = name.lower().rpartition(".")
    is_scaffold = stem.lstrip("0nx-_") in _SCAFFOLDS or stem == "index" or name == HOOK_FILE
    return ending in ("md", "markdown") and not is_scaffold and not name.startswith(".")
