"""The arguments that several commands share: a place in a repository, a cue there, and what to recall."""

import argparse
import os

from memhooks.core.errors import UsageError
from memhooks.core.repo import Repo, find_repo


def locate(path: str, cwd: str = os.curdir) -> tuple[Repo, str]:
    """The repository and the root-relative name. A link in the repository of `cwd` cannot lead to another one."""
    absolute = os.path.abspath(os.path.join(os.path.realpath(cwd), path))
    here = find_repo(cwd)
    seems_here = absolute.startswith(os.path.join(here.root, ""))
    repo = find_repo(absolute)
    if (relative := repo.relative(absolute)) is None or (seems_here and here.relative(absolute) is None):
        raise UsageError(f"{path} is not in the work tree at {here.root}")
    return repo, relative


def add_cue_arguments(parser: argparse.ArgumentParser) -> None:
    question = parser.add_mutually_exclusive_group(required=True)
    question.add_argument("question", nargs="?", metavar="QUESTION", help="the cue, in quotes")
    question.add_argument("--query", metavar="QUESTION", help="the same, as an option")
    parser.add_argument("--path", default=".", help="the file or directory that the cue is about (default: here)")
    parser.add_argument("--cwd", default=".", metavar="DIR", help="act as if run in this directory")


def read_cue_arguments(args: argparse.Namespace) -> tuple[Repo, str, str]:
    """The repository, the root-relative path and the question."""
    if not os.path.isdir(args.cwd):
        raise UsageError(f"--cwd {args.cwd}: no such directory")
    return *locate(args.path, args.cwd), args.query if args.question is None else args.question


def add_target_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH[:START-END]", help="the files or lines being worked on")
    parser.add_argument("--prompt", default="", metavar="TEXT", help="the task, as an agent would be told it")
    parser.add_argument("--role", action="append", default=[], help="ask only the cues for this role (repeatable)")
