"""From a path to its Route. This runs in every hook, so it costs a few `stat` calls for each directory level."""

from __future__ import annotations

import os

from memhooks.core.words import unique
from memhooks.routing.loading import hook_file_in, summary
from memhooks.routing.route import Route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from memhooks.core.repo import Repo


def route_for(
    repo: Repo, relative_path: str, *, roles: Sequence[str] = (), sensitivities: Collection[str] | None = None
) -> Route:
    """The merged route for a root-relative file or directory, which need not exist. "" is the root.

    `sensitivities` are the labels that the user allows; None allows all.
    """
    route = Route(repo.root, relative_path)
    if sources := chain(repo, relative_path):
        from memhooks.routing.merge import merge

        merge(route, [(source, summary(repo, source)) for source in sources], roles, sensitivities)
    return route


def chain(repo: Repo, relative_path: str) -> list[str]:
    """The hook files from the root down to a path, whether or not they are in force."""
    return [source for folder in folders_down_to(repo, relative_path) if (source := hook_file_in(repo, folder))]


def folders_down_to(repo: Repo, relative_path: str) -> list[str]:
    """The root, and each directory that exists on the way from it to a path."""
    resolved = repo.relative(repo.absolute(relative_path))
    folders = [""]
    for name in filter(None, (relative_path if resolved is None else resolved).split("/")):
        folder = f"{folders[-1]}/{name}".lstrip("/")
        path = os.path.join(repo.root, folder)
        if name.lower() in ("..", ".git") or os.path.islink(path) or not os.path.isdir(path):
            break
        folders.append(folder)
    return folders


def active_roles(*given: str) -> list[str]:
    """The given roles and those in `MEMHOOKS_ROLE`. Commas separate several."""
    names = ",".join(filter(None, [*given, os.environ.get("MEMHOOKS_ROLE")])).split(",")
    return unique(filter(None, map(str.strip, names)))
