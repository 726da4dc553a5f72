"""Starting the short-lived detached processes that index and prefetch, one per job."""

from __future__ import annotations

import os
import sys
import time

from memhooks.core import state
from memhooks.core.locks import is_held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

# Covers the moment before a worker takes its lock, and keeps a failing job from being started by every hook.
_RETRY_SECONDS = 3


def start(repo: Repo, job: str, *arguments: str) -> None:
    """Run `worker` for this job, unless it is running or has just been tried."""
    marker = marker_path(repo, job, *arguments)
    tried = state.load(marker)
    if (tried and abs(time.time() - tried) < _RETRY_SECONDS) or is_held(lock_path(repo, job, *arguments)):
        return
    if not state.save(marker, time.time()):
        return
    import subprocess

    # -P keeps the working directory, and so the repository's own modules, off sys.path.
    command = [sys.executable, "-P", "-m", "memhooks.local.worker", repo.root, job, *arguments]
    null = subprocess.DEVNULL
    no_window = getattr(subprocess, "CREATE_NO_WINDOW", 0)
    child = subprocess.Popen(
        command,
        stdin=null,
        stdout=null,
        stderr=null,
        cwd=os.path.dirname(marker),
        start_new_session=True,
        creationflags=no_window,
    )
    child.returncode = 0  # nobody waits for it; this spares a ResourceWarning


def marker_path(repo: Repo, job: str, *arguments: str) -> str:
    """The note that this work tree has started the job. A worker that succeeds removes it."""
    return repo.state("jobs", state.digest("\0".join((repo.root, job, *arguments))))


def lock_path(repo: Repo, job: str, *arguments: str) -> str:
    """The lock that whoever does the job holds."""
    return repo.state("jobs", state.digest("\0".join(arguments)) + ".lock") if arguments else repo.state("locks", job)
