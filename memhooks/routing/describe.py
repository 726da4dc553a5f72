"""A route as plain data: what `explain --format json` prints."""

import os
from collections.abc import Sequence
from typing import Any

from memhooks.core.config import Settings
from memhooks.core.repo import Repo, find_repo
from memhooks.routing.chain import folders_down_to, route_for
from memhooks.routing.route import Cue, Item
from memhooks.routing.strays import strays


def describe(repo: Repo, settings: Settings, relative_path: str, roles: Sequence[str] = ()) -> dict[str, Any]:
    """The route for a path under the user's settings, and the file behind each item."""
    route = route_for(repo, relative_path, roles=roles, sensitivities=settings.sensitivities)
    exclude = [item for item in route.exclude if item.source not in route.withheld]
    hidden = {item.text for item in route.exclude if item.source in route.withheld}
    plain = {"tags": route.tags, "exclude": exclude, "knowledge_pages": route.knowledge_pages, "anchors": route.anchors}
    unread = [f"{source}:{problem}" for source, problem in strays(repo, folders_down_to(repo, relative_path))]
    return {
        "root": repo.root,
        "root_reason": root_reason(repo),
        "target": route.target,
        "sources": route.sources,
        "withheld": route.withheld,
        "active_roles": list(roles),
        "bank": route.bank,
        "scope": route.scope,
        "sensitivity": route.sensitivity,
        "anchor_mode": route.anchor_mode,
        "recall_queries": _sourced(route.cues),
        "entities": _sourced(route.entities),
        "resources": _sourced(route.resources),
        **{key: [item.text for item in items] for key, items in plain.items()},
        "backends": route.backends,
        "guidance": _sourced(route.guidance),
        "effective_queries": [_effective(cue, hidden) for cue in route.cues],
        "omitted_queries": [{"source": cue.source, "query": cue.text, "reason": why} for cue, why in route.omitted],
        "origins": route.origins | {key: {item.text: item.source for item in items} for key, items in plain.items()},
        "warnings": settings.warnings + route.warnings + unread,
    }


def root_reason(repo: Repo) -> str:
    """Why the chain starts where it does."""
    if (chosen := os.environ.get("MEMHOOKS_ROOT")) and os.path.realpath(chosen) == repo.root:
        return "set by MEMHOOKS_ROOT"
    if not repo.git_dir:
        return "no git here: the topmost directory with a hook file, or else the target's own"
    if repo.common_dir != repo.git_dir:
        return "a linked worktree, with its own hook files"
    outer = find_repo(os.path.dirname(repo.root))
    if not outer.git_dir or outer.root == repo.root:
        return "the nearest git work tree"
    kind = "a submodule of" if os.path.isfile(os.path.join(repo.root, ".git")) else "a repository nested in"
    return f"{kind} {outer.root}, whose hook files do not apply"


def _sourced(items: Sequence[Item]) -> list[dict[str, Any]]:
    return [{"source": item.source, "value": item.value} for item in items]


def _effective(cue: Cue, hidden: set[str]) -> dict[str, Any]:
    return {
        "source": cue.source,
        "query": cue.text,
        "priority": cue.priority,
        "roles": list(cue.roles),
        "entities": list(cue.entities),
        "resources": list(cue.resources),
        "tags": list(cue.tags),
        "exclude": [entry for entry in cue.exclude if entry not in hidden],
        "backends": cue.backends,
    }
