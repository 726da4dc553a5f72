"""Keeping our state from growing without bound."""

from __future__ import annotations

import os
import time

from memhooks.core import state
from memhooks.core.files import remove

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

_DAY = 86_400
OUTPUT_DAYS = 3
OUTPUT_BYTES, OUTPUT_FILES = 32 << 20, 300
_MAX_AGE = 30 * _DAY
_MAX_ENTRIES = {"ledgers": 500, "blame": 1000, "dossiers": 1000, "hookfiles": 5000, "jobs": 500}


def tidy_daily(repo: Repo) -> None:
    """Drop the oldest cache entries, and the state of work trees that have not been used for a month."""
    now = time.time()
    if abs(now - (state.load(repo.state("tidied")) or 0)) < _DAY or not state.save(repo.state("tidied"), now):
        return
    tidy_outputs()
    for folder, keep in _MAX_ENTRIES.items():
        for position, (changed, path) in enumerate(_files_newest_first(repo.state(folder))):
            if position >= keep or now - changed > _MAX_AGE:
                remove(path)
    for name in next(os.walk(repo.state("worktrees")), ("", [], []))[1]:
        worktree = repo.state("worktrees", name)
        if all(now - changed > _MAX_AGE for changed, _ in _files_newest_first(worktree)):
            import shutil

            shutil.rmtree(worktree, ignore_errors=True)


def outputs_folder() -> str:
    return os.path.join(state.user_dir("cache"), "outputs")


def tidy_outputs(room: int = 0) -> None:
    """Drop the folded outputs that have expired, and the oldest beyond the caps, leaving `room` bytes for one more."""
    folder, now, size = outputs_folder(), time.time(), room
    paths = [folder + os.sep + name for name in os.listdir(folder)] if os.path.isdir(folder) else []
    found = sorted(((stamp[2] / 1e9, stamp[1], path) for path in paths if (stamp := state.stamp(path))), reverse=True)
    for count, (changed, own_size, path) in enumerate(found, 1 + bool(room)):
        size += own_size
        if count > OUTPUT_FILES or size > OUTPUT_BYTES or now - changed > OUTPUT_DAYS * _DAY:
            remove(path)


def _files_newest_first(folder: str) -> list[tuple[float, str]]:
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    return sorted(((stamp[2] / 1e9, path) for path in paths if (stamp := state.stamp(path))), reverse=True)
