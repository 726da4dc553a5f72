"""What one tool call did to the files of a repository."""

from __future__ import annotations

import os

from memhooks.core.repo import find_repo

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memhooks.core.event import Target
    from memhooks.core.repo import Repo


class Changes:
    """Root-relative paths, held against the disk: a shell command can name a change that did not happen."""

    def __init__(self, repo: Repo, targets: Iterable[Target]) -> None:
        self._repo = repo
        self.edited: list[str] = []
        self.gone: dict[str, str | None] = {}  # each file or directory that left, and where it went
        for target in targets:
            path = _own_name(repo, target.path)
            if target.action == "edit" and path:
                self.edited.append(path)
            left = target.path if target.action == "delete" else target.moved_from
            if left and not os.path.lexists(left) and (old := _own_name(repo, left)):
                self.gone[old] = path if target.moved_from else None

    def name_now(self, path: str) -> str | None:
        """What a file is called after these changes; None if it is gone."""
        for old, new in self.gone.items():
            if path == old or path.startswith(old + "/"):
                moved = new + path[len(old) :] if new else None
                return moved if moved and os.path.isfile(self._repo.absolute(moved)) else None
        return path


def _own_name(repo: Repo, path: str) -> str | None:
    """A submodule's files lie under our root, but are its own."""
    name = repo.relative(path)
    return name if name and (not repo.git_dir or find_repo(path).root == repo.root) else None
