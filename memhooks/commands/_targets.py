"""The arguments that say what to recall, which `recall` and `pack` share."""

import argparse
import os
import re
from collections.abc import Sequence

from memhooks.core.errors import UsageError
from memhooks.core.event import Target
from memhooks.core.repo import Repo, find_repo
from memhooks.runtimes.mentions import paths_in

_LINES = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH[:START-END]", help="the files or lines being worked on")
    parser.add_argument("--prompt", default="", metavar="TEXT", help="the task, as an agent would be told it")
    parser.add_argument("--role", action="append", default=[], help="ask only the cues for this role (repeatable)")


def locate(arguments: Sequence[str], prompt: str, cwd: str) -> tuple[Repo, list[Target]]:
    """The targets and their repository. With no argument, the paths that the prompt names are the targets."""
    targets = [_target(argument, cwd) for argument in arguments]
    repo = find_repo(targets[0].path if targets else cwd)
    here = find_repo(cwd)
    if not repo.git_dir and targets and here.relative(targets[0].path) is not None:
        repo = here
    for argument, target in zip(arguments, targets, strict=True):
        if repo.relative(target.path) is None:
            raise UsageError(f"{argument} is not in the work tree at {repo.root}")
    return repo, targets or list(paths_in(prompt, cwd))


def _target(argument: str, cwd: str) -> Target:
    lines = _LINES.fullmatch(argument)
    if not lines or os.path.lexists(os.path.join(cwd, argument)):
        return Target(os.path.abspath(os.path.join(cwd, argument)))
    start, end = int(lines[2]), int(lines[3] or lines[2])
    if not 1 <= start <= end:
        raise UsageError(f"{argument}: lines count from 1, and a range cannot end before it starts")
    return Target(os.path.abspath(os.path.join(cwd, lines[1])), [(start, end)])
