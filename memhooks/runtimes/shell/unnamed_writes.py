"""The files that a patch or a script has just changed. Its command line does not name them, so git is asked."""

from __future__ import annotations

import os
import time

from memhooks.core import git, state
from memhooks.core.event import Target
from memhooks.core.repo import find_repo
from memhooks.runtimes.targets import MAX_TARGETS

_GIT_SECONDS = 0.3
# The line may have gone on to run the tests. An earlier edit that falls within this is only looked at again.
_RECENT_SECONDS = 120


def just_edited(cwd: str) -> list[Target]:
    """Tracked files that differ from HEAD and were written a moment ago, newest first; none if git is slow."""
    repo = find_repo(cwd)
    if not repo.head():
        return []
    try:
        names = git.text(repo, "diff-index", "--name-only", "--relative", "-z", "HEAD", "--", timeout=_GIT_SECONDS)
    except git.GitError:
        return []
    paths = filter(os.path.isfile, map(repo.absolute, names.split("\0")[:-1]))
    written = sorted(((stamp[2] / 1e9, path) for path in paths if (stamp := state.stamp(path))), reverse=True)
    return [Target(path, (), "edit") for when, path in written[:MAX_TARGETS] if time.time() - when < _RECENT_SECONDS]
