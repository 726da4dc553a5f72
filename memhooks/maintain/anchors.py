"""Recording edited paths as anchors. The last few of each work tree are kept in our state."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.repo import find_repo
from memhooks.core.words import unique
from memhooks.routing.chain import route_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from memhooks.core.config import Settings
    from memhooks.core.event import Target
    from memhooks.core.repo import Repo


_KEPT = 12


def record(repo: Repo, settings: Settings, targets: Iterable[Target], default: str = "local") -> None:
    """Follow a successful tool call's edits, renames and deletions. `default` holds where nobody set `anchors`."""
    changes = Changes(repo, targets)
    modes = {path: _mode(repo, settings, path) or default for path in [*changes.edited, *changes.gone]}
    changes.edited = [path for path in changes.edited if modes[path] != "off"]
    if changes.gone or changes.edited[::-1] != _stored(repo)[: len(changes.edited)]:
        from memhooks.maintain.eligibility import eligible

        changes.edited = eligible(repo, changes.edited)
        _keep_locally(repo, changes)
    if "file" in modes.values():
        from memhooks.maintain import shared_anchors

        edited = [path for path in changes.edited if modes[path] == "file"]
        changes.gone = {old: new for old, new in changes.gone.items() if modes[old] == "file"}
        shared_anchors.follow(repo, edited, changes.gone, changes.name_now)


def recent(repo: Repo, settings: Settings) -> list[str]:
    """The files last edited in this work tree, newest first."""
    present = [path for path in _stored(repo) if os.path.isfile(repo.absolute(path))]
    return [path for path in present if _mode(repo, settings, path) != "off"]


def _mode(repo: Repo, settings: Settings, path: str) -> str | None:
    if settings.anchors:
        return settings.anchors
    route = route_for(repo, path, sensitivities=settings.sensitivities)
    if route.withheld:  # such a file can only restrict, and is never written to
        return "off" if route_for(repo, path).anchor_mode == "off" else "local"
    return route.anchor_mode


def _stored(repo: Repo) -> list[str]:
    return state.load(repo.worktree_state("anchors")) or []


def _keep_locally(repo: Repo, changes: Changes) -> None:
    if not (changes.edited or changes.gone):
        return
    from memhooks.core.locks import Lock

    with Lock(repo.worktree_state("anchors.lock")):
        earlier = filter(None, map(changes.name_now, _stored(repo)))
        state.save(repo.worktree_state("anchors"), unique([*reversed(changes.edited), *earlier])[:_KEPT])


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
