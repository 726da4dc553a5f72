"""Targets of a tool that an MCP server or a plugin brings, told from its name and the names of its arguments."""

from __future__ import annotations

import os

from memhooks.core.repo import find_repo
from memhooks.core.words import terms
from memhooks.runtimes import targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Action, Target
    from memhooks.runtimes.payload import Payload

_PATH_WORDS = frozenset(("path", "paths", "file", "files", "filepath", "filename", "destination"))
# With one of these, a path is that of a file on some server, even if the project has one of the same name.
_REMOTE_KEYS = frozenset(("owner", "repo", "repository", "project_id", "url", "bucket", "host"))
_EDITING_VERBS = frozenset(
    "append apply create delete edit insert modify move patch remove rename replace update write".split()  # noqa: SIM905
)


def file_targets(tool: str, arguments: Payload, cwd: str) -> list[Target]:
    """The existing files and directories that the call names, from `cwd` or from the repository's root."""
    if "memhooks" in tool or not _REMOTE_KEYS.isdisjoint(arguments):
        return []
    named = [value for key, value in arguments.items() if _PATH_WORDS.intersection(terms(key))]
    names = [name for value in named for name in (value if isinstance(value, list) else [value])]
    changes = _EDITING_VERBS.intersection(terms(tool.rpartition("__")[2]))
    is_trial = arguments.get("dryRun") or arguments.get("dry_run")
    action: Action = "edit" if changes and not is_trial else "read"
    bases = (cwd, find_repo(cwd).root) if names else ()
    found = []
    for name in names[: targets.MAX_TARGETS]:
        paths = (targets.resolve(name, base) for base in bases if isinstance(name, str))
        if path := next((path for path in paths if path and os.path.exists(path)), None):
            found += targets.touched(path, cwd, action if os.path.isfile(path) else "search")
    return found
