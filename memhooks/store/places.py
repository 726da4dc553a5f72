"""Paths as people and agents give them, turned into the root-relative names that memories hold."""

import os
import re
from collections.abc import Sequence

from memhooks.core.errors import UsageError
from memhooks.core.repo import Repo

_LINES = re.compile(r":\d+(-\d+)?$")


def paths_within(repo: Repo, paths: Sequence[str], cwd: str) -> list[str]:
    """Line numbers are dropped, since lines move. So is the root, which would tie a memory to every file."""
    names = []
    for path in paths:
        if (name := repo.relative(os.path.join(cwd, _LINES.sub("", path)))) is None:
            raise UsageError(f"{path} is not in the work tree at {repo.root}")
        names.append(name)
    return [name for name in names if name]
