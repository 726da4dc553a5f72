"""Starting `worker`. A hook never loads a model itself: native code could outlast its deadline, or crash it."""

from __future__ import annotations

import _thread
import os
import sys

from memhooks.core import jobs
from memhooks.core.locks import is_held

TYPE_CHECKING = False
if TYPE_CHECKING:
    from subprocess import Popen

    from memhooks.core.repo import Repo
    from memhooks.local.embeddings.choice import Choice


def builder_lock(repo: Repo) -> str:
    return jobs.lock_path(repo, "meaning")


def start_builder(choice: Choice) -> None:
    if not (choice.is_resting() or is_held(builder_lock(choice.repo))):
        _start(choice.repo, "build", piped=False)


class Embedder:
    """A process that embeds the store's waiting questions on request, and ends when we do.

    It writes to the store, so what comes too late for this hook is there for the next.
    """

    def __init__(self, repo: Repo) -> None:
        child = _start(repo, "embed", piped=True)
        assert child.stdin
        assert child.stdout
        self._requests, self._replies = child.stdin, child.stdout

    def work(self, seconds: float) -> bool:
        """Whether it finished, or ended, in time."""
        done = _thread.allocate_lock()
        done.acquire()
        _thread.start_new_thread(self._exchange, (done,))  # Windows cannot wait on a pipe with a timeout
        return done.acquire(timeout=max(seconds, 0))

    def close(self) -> None:
        self._requests.close()

    def _exchange(self, done: _thread.LockType) -> None:
        try:
            self._requests.write(b"\n")
            self._replies.read(1)
        except (OSError, ValueError):  # it has ended, or we have closed it
            pass
        done.release()


def _start(repo: Repo, job: str, *, piped: bool) -> Popen[bytes]:
    import subprocess

    stream = subprocess.PIPE if piped else subprocess.DEVNULL
    os.makedirs(repo.state(), exist_ok=True)
    # -P keeps the working directory, and so the repository's own modules, off sys.path.
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "memhooks.local.embeddings.worker", repo.root, job],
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
