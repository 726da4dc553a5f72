"""The detached process that `jobs.start` runs: `python -m memhooks.local.worker ROOT JOB [ARGUMENT…]`."""

import sys

from memhooks.core import jobs
from memhooks.core.files import remove
from memhooks.core.locks import Lock
from memhooks.core.repo import find_repo


def work(root: str, job: str, *arguments: str) -> None:
    repo = find_repo(root)
    if job == "index":
        from memhooks.local.refresh import refresh

        refresh(repo, wait=1)
    else:
        from memhooks.local import blamer
        from memhooks.local.commits import graph

        with Lock(jobs.lock_path(repo, job, *arguments), wait=0.1):
            if job == "blame":
                blamer.blame_one(repo, *arguments)
            elif head := repo.head():
                graph.write(repo, head, int(arguments[0]))
    remove(jobs.marker_path(repo, job, *arguments))


if __name__ == "__main__":
    work(*sys.argv[1:])
