"""A whole repository as plain data: its hook files, their cut-offs, and the busy directories that have none."""

import os
import posixpath
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from memhooks.core import git
from memhooks.core.config import Settings
from memhooks.core.repo import Repo
from memhooks.routing.chain import route_for
from memhooks.routing.describe import root_reason
from memhooks.routing.loading import SPELLINGS, summary
from memhooks.routing.tree import hook_files

_RECENT_COMMITS = 500
_SWEEPING_FILES = 50  # a commit that touches more is a rename or a reformat, and says nothing of where work is
_BUSY_COMMITS = 3
_BUSY_SHARE = 0.02
_MAX_BUSY = 10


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
    if not repo.head():
        return
    options = ("-z", "--format=%x01", "--name-only", "--no-renames", "--no-merges", "--relative")
    log = git.text(repo, "log", f"--max-count={_RECENT_COMMITS}", *options, "HEAD", "--", git.literal(below))
    for record in log.split("\x01\0")[1:]:
        names = [name for name in record.lstrip("\n").split("\0") if name and posixpath.basename(name) not in SPELLINGS]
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
