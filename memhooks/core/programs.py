"""Finding a program by name, never in the working directory: a cloned repository may hold a `git.exe` of its own.

Windows looks there first, for a bare name and in `shutil.which`. So does any system whose PATH has a relative entry.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable


def find(name: str, folders: Iterable[str] | None = None) -> str | None:
    """The program's absolute path in `folders`, which are those of PATH unless given."""
    endings = os.environ.get("PATHEXT", ".EXE").lower().split(";") if sys.platform == "win32" else [""]
    for folder in filter(os.path.isabs, os.get_exec_path() if folders is None else folders):
        for ending in endings:
            path = os.path.join(folder, name + ending)
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None
