"""Background jobs: their table, and the one launcher of the short-lived detached process that does each.

That process is `python -m memhooks.core.jobs ROOT JOB [ARGUMENT…]`.
"""

from __future__ import annotations

import os
import sys
import time

from memhooks.core import state
from memhooks.core.files import remove
from memhooks.core.locks import is_held
from memhooks.core.repo import find_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

    from memhooks.core.repo import Repo

# Each function takes the Repo and the job's arguments, and holds `lock_path` while it works.
JOBS = {
    "index": "memhooks.local.source:index_job",
    "capture": "memhooks.store.capture:capture_job",
    "summarise": "memhooks.store.summaries.writing:summarise_job",
    "blame": "memhooks.local.commits.git_blame:blame_job",
    "dossier": "memhooks.hook.warning:prepare_job",
    "graph": "memhooks.local.commits.graph:graph_job",
    "vectors": "memhooks.local.embeddings.building:vectors_job",
    "embed": "memhooks.local.embeddings.building:embed_job",
    "prefetch": "memhooks.hook.prefetch:prefetch_job",
}
# Covers the moment before a worker takes its lock, and keeps a failing job from being started by every hook.
_RETRY_SECONDS = 3


def start(repo: Repo, job: str, *arguments: str) -> None:
    """Launch the job, unless it is running or has just been tried."""
    marker = marker_path(repo, job, *arguments)
    tried = state.load(marker)
    if (tried and abs(time.time() - tried) < _RETRY_SECONDS) or is_held(lock_path(repo, job, *arguments)):
        return
    if state.save(marker, time.time()):
        launch(repo, job, *arguments)


def launch(repo: Repo, job: str, *arguments: str, piped: bool = False) -> Popen[bytes]:
    import subprocess

    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    os.makedirs(repo.state(), exist_ok=True)
    child = subprocess.Popen(
        # -P keeps the working directory, and so the repository's own modules, off sys.path.
        [sys.executable, "-P", "-m", "memhooks.core.jobs", repo.root, job, *arguments],
        bufsize=0,
        stdin=stream,
        stdout=stream,
        stderr=subprocess.DEVNULL,
        cwd=repo.state(),
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    child.returncode = 0  # nobody waits for it; this spares a ResourceWarning
    return child


def marker_path(repo: Repo, job: str, *arguments: str) -> str:
    """The note that this work tree has started the job. A worker that succeeds removes it."""
    return repo.state("jobs", state.digest("\0".join((repo.root, job, *arguments))))


def lock_path(repo: Repo, job: str, *arguments: str) -> str:
    """The lock that whoever does the job holds."""
    return repo.state("jobs", state.digest("\0".join(arguments)) + ".lock") if arguments else repo.state("locks", job)


def _work(root: str, job: str, *arguments: str) -> None:
    repo, (module, _, function) = find_repo(root), JOBS[job].partition(":")
    getattr(__import__(module, fromlist=[function]), function)(repo, *arguments)
    remove(marker_path(repo, job, *arguments))


if __name__ == "__main__":
    _work(*sys.argv[1:])
