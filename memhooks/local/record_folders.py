"""Where Markdown records live, and whether they have changed."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.project import project_ids
from memhooks.core.repo import HOOK_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from memhooks.core.repo import Repo

    Stamps: TypeAlias = dict[str, tuple[int, int, int, int] | None]

STORE = ".memhooks/memories"
# Looked at even when git does not track them. Tracked folders with one of FOLDER_NAMES count at any depth.
USUAL_FOLDERS = (STORE, ".claude/memory", "adr", "decisions", "doc/adr", "docs/adr", "docs/adrs", "docs/decisions")
FOLDER_NAMES = ("adr", "adrs", "decisions", "decision-records", "architecture-decisions", "postmortems", "post-mortems")
_MAX_DEPTH = 6


def personal_folders(repo: Repo) -> list[str]:
    """The user's own memories of this project. New ones go in the first; the rest go by its earlier names."""
    folders = []
    for project in project_ids(repo):
        name = "".join(c if c.isalnum() else "-" for c in project.replace("\\", "/").rpartition("/")[2])
        folders.append(os.path.join(state.user_dir("data"), "memories", f"{name[:40]}-{state.digest(project)}"))
    return folders


def scan(repo: Repo, tracked_folders: list[str]) -> tuple[Stamps, Stamps]:
    """The stamps of the record folders, missing ones too, and of the records in them, by path on disk."""
    folders: Stamps = {}
    files: Stamps = {}
    in_repo = [repo.absolute(name) for name in (*USUAL_FOLDERS, *tracked_folders)]
    pending = [(folder, 0) for folder in in_repo if repo.relative(folder) is not None]
    pending += [(folder, 0) for folder in personal_folders(repo)]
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
    is_scaffold = stem in ("readme", "index") or stem.endswith("template") or name == HOOK_FILE
    return ending in ("md", "markdown") and not is_scaffold and not name.startswith(".")
