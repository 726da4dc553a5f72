"""Recording edited paths as anchors. The last few of each work tree are kept in our state."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.words import unique
from memhooks.maintain.changes import Changes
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

        changes.edited = [path for path in changes.edited if modes[path] == "file"]
        changes.gone = {old: new for old, new in changes.gone.items() if modes[old] == "file"}
        shared_anchors.follow(repo, changes)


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
