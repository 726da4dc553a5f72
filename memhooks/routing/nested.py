"""Whether a repository has a hook file anywhere, for an agent that stands where none applies.

Most repositories have none, and must not pay for asking: the bytes of git's index rule that out with no process.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

_QUICK_BYTES = 256 << 10


def has_tracked_hook_file(repo: Repo, *, is_hurried: bool) -> bool:
    """In a hurry, a large index counts as having none."""
    try:
        with open(os.path.join(repo.git_dir, "index") if repo.git_dir else os.devnull, "rb") as file:
            if is_hurried and os.fstat(file.fileno()).st_size > _QUICK_BYTES:
                return False
            index = file.read()
    except OSError:
        return False
    # Version 4 of the index leaves out the letters that a name shares with the one before it.
    if (b"HOOKS.md\0" if index.startswith(b"DIRC\0\0\0\4") else b"MEMHOOKS.md\0") not in index:
        return False

    from memhooks.routing.tree import hook_files

    return bool(hook_files(repo))
