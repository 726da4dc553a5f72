"""What `explain` shows, as plain data: one path's route, or a whole repository's hook files."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from memhooks.core import git
from memhooks.core.config import Settings
from memhooks.core.repo import Repo, find_repo
from memhooks.routing.chain import SPELLINGS, folders_down_to, route_for, summary
from memhooks.routing.route import Cue, Item
from memhooks.routing.tree import hook_files, recent_changes
from memhooks.routing.validation import unread_files

_RECENT_COMMITS = 500
_SWEEPING_FILES = 50  # a commit that touches more is a rename or a reformat, and says nothing of where work is
_BUSY_COMMITS = 3
_BUSY_SHARE = 0.02
_MAX_BUSY = 10


def describe(repo: Repo, settings: Settings, relative_path: str, roles: Sequence[str] = ()) -> dict[str, Any]:
    """The route for a path under the user's settings, and the file behind each item."""
    route = route_for(repo, relative_path, roles=roles, sensitivities=settings.sensitivities)
    exclude = [item for item in route.exclude if item.source not in route.withheld]
    hidden = {item.text for item in route.exclude if item.source in route.withheld}
    plain = {"tags": route.tags, "exclude": exclude, "knowledge_pages": route.knowledge_pages, "anchors": route.anchors}
    unread = [f"{source}:{problem}" for source, problem in unread_files(repo, folders_down_to(repo, relative_path))]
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


def overview(repo: Repo, settings: Settings, below: str = "") -> dict[str, Any]:
    """What `explain --tree --format json` prints, for a root-relative directory and all under it."""
    sources = hook_files(repo, below)
    files = [_file(repo, settings, source) for source in sources]
    warnings = list(settings.warnings)
    try:
        commits = list(_folders_by_commit(repo, below))
    except git.GitError as error:
        commits = []
        warnings.append(f"busy directories are unknown: {error}")
    return {
        "root": repo.root,
        "root_reason": root_reason(repo),
        "target": below,
        "hook_files": files,
        "commits": len(commits),
        "busy_directories": _busy(repo, commits, covered={posixpath.dirname(source) for source in sources}),
        "warnings": warnings + [warning for file in files for warning in file["warnings"]],
    }


def _file(repo: Repo, settings: Settings, source: str) -> dict[str, Any]:
    route = route_for(repo, posixpath.dirname(source), sensitivities=settings.sensitivities)
    own = summary(repo, source)
    inherits = own["fields"].get("inherits", True)
    above = _sources_above(repo, source)
    return {
        "path": source,
        "status": "withheld" if source in route.withheld else "broken" if own["is_broken"] else "ok",
        "inherits": inherits,
        "cuts_off": [] if inherits else above,
        "sensitivity": route.sensitivity,
        "cues": sum(cue.source == source for cue in route.cues),
        "inherited_cues": sum(cue.source != source for cue in route.cues),
        "anchors": sum(item.source == source for item in route.anchors),
        "has_guidance": any(item.source == source for item in route.guidance),
        "warnings": [] if source in route.withheld else [f"{source}:{warning}" for warning in own["warnings"]],
    }


def _sources_above(repo: Repo, source: str) -> list[str]:
    folder = posixpath.dirname(source)
    return route_for(repo, posixpath.dirname(folder)).sources if folder else []


def _folders_by_commit(repo: Repo, below: str) -> Iterator[set[str]]:
    """For each recent commit, the directories whose own files it changed."""
    for changed in recent_changes(repo, _RECENT_COMMITS, git.literal(below)):
        names = [name for name in changed if posixpath.basename(name) not in SPELLINGS]
        yield {posixpath.dirname(name) for name in names} if len(names) <= _SWEEPING_FILES else set()


def _busy(repo: Repo, commits: list[set[str]], covered: Collection[str]) -> list[dict[str, Any]]:
    counts = Counter(folder for folders in commits for folder in folders)
    floor = max(_BUSY_COMMITS, _BUSY_SHARE * len(commits))
    busy = [
        folder
        for folder, count in counts.items()
        if count >= floor and folder not in covered and os.path.isdir(repo.absolute(folder))
    ]
    return [
        {"path": folder, "commits": counts[folder], "nearest": next(reversed(route_for(repo, folder).sources), None)}
        for folder in sorted(busy, key=lambda folder: (-counts[folder], folder))[:_MAX_BUSY]
    ]
