"""From what a person or a tool asks for to a Scene: the counterpart of `lifecycle` for commands and the API."""

import difflib
import os
import re
from collections.abc import Sequence

from memhooks.core import prompts
from memhooks.core.config import load_settings
from memhooks.core.errors import UsageError
from memhooks.core.event import Target
from memhooks.core.repo import find_repo
from memhooks.maintain import anchors
from memhooks.recall.scene import Scene
from memhooks.routing.chain import active_roles
from memhooks.runtimes.mentions import paths_in

_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


def scene_for(
    prompt: str, arguments: Sequence[str], cwd: str, roles: Sequence[str] = (), edited_lately: list[str] | None = None
) -> Scene:
    """The scene of `PATH[:START-END]` arguments; with none, of `cwd`, the paths in the prompt and the anchors."""
    targets = [target_of(argument, cwd) for argument in arguments]
    repo = find_repo(cwd)
    if targets and ((own := find_repo(targets[0].path)).git_dir or repo.relative(targets[0].path) is None):
        repo = own
    for argument, target in zip(arguments, targets, strict=True):
        if repo.relative(target.path) is None:
            raise UsageError(f"{argument} is not in the work tree at {repo.root}")
    settings = load_settings(repo)
    scene = Scene(repo, settings, repo.root if targets else cwd, targets or paths_in(prompt, cwd), active_roles(*roles))
    scene.task = scene.prompt = prompts.cleaned(prompt)
    if not scene.paths:
        scene.edited_lately = anchors.recent(repo, settings) if edited_lately is None else edited_lately
        scene.take_up(scene.prompt)
    return scene


def scene_at(cwd: str, paths: Sequence[str] = ()) -> Scene:
    """Where the caller stands, which is the first route, and the paths that a search is limited to."""
    repo = find_repo(cwd)
    scene = Scene(repo, load_settings(repo), cwd)
    scene.add_route(repo.relative(cwd) or "")
    for path in paths:
        if (name := repo.relative(os.path.join(cwd, path))) is None:
            raise UsageError(f"{path} is not in the work tree at {repo.root}")
        scene.paths[name] = []
        scene.add_route(name)
    return scene


def nearest_path(path: str, names: Sequence[str]) -> str:
    """The one that a mistyped path may stand for, if any is close."""
    alike = [name for name in names if name.endswith(f"/{os.path.basename(path)}")] or names
    return "".join(difflib.get_close_matches(path, alike, 1, 0.8 if alike is names else 0))


def target_of(argument: str, cwd: str) -> Target:
    lines = _LINES.fullmatch(argument)
    if not lines or os.path.lexists(os.path.join(cwd, argument)):
        return Target(os.path.abspath(os.path.join(cwd, argument)))
    start, end = int(lines[2]), int(lines[3] or lines[2])
    if not 1 <= start <= end:
        raise UsageError(f"{argument}: lines count from 1, and a range cannot end before it starts")
    return Target(os.path.abspath(os.path.join(cwd, lines[1])), [(start, end)])
