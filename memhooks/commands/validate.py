"""Check hook files, and name the line and the fix for each problem.

Errors (bad syntax, bad values, secrets) give exit status 1. Warnings (unknown keys, weak cues, dead anchors,
excludes that cancel a cue) do so only with --strict. The warning `rule-cue` never does.
"""

import argparse
import os
import posixpath
from collections.abc import Iterator

from memhooks.core.config import load_settings
from memhooks.core.errors import UsageError
from memhooks.core.redact import scrub
from memhooks.core.repo import HOOK_FILE, Repo, find_repo
from memhooks.hookfile.lint import RULE_CUE
from memhooks.hookfile.parse import HookFile
from memhooks.hookfile.problems import Problem, quoted
from memhooks.routing.chain import route_for
from memhooks.routing.tree import candidate_folders, hook_files
from memhooks.routing.validation import Finding, check, report, unread_files

EXAMPLES = """\
memhooks validate
memhooks validate --recall src/auth
memhooks validate --all --strict --format github"""

_CUES_AT_ONCE = 20  # one recall asks only so many


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="hook files, or directories to search (default: this directory)"
    )
    parser.add_argument("--all", action="store_true", help="check every hook file of the repository")
    parser.add_argument("--recall", action="store_true", help="also ask each cue, and report those that find nothing")
    parser.add_argument("--strict", action="store_true", help="exit 1 on warnings too")
    parser.add_argument(
        "--format",
        choices=("text", "json", "github", "human"),
        default="text",
        help="github prints workflow annotations; human is the same as text",
    )


def run(args: argparse.Namespace) -> int:
    files: dict[str, tuple[Repo, str]] = {}
    unread: dict[str, Finding] = {}
    for path in args.paths or [os.curdir]:
        repo, below, name = _place_of(path, args.all)
        for source in [posixpath.join(below, name)] if name else hook_files(repo, below):
            files[repo.absolute(source)] = (repo, source)
        for source, problem in unread_files(repo, [] if name else candidate_folders(repo, below)):
            unread[repo.absolute(source)] = Finding(repo, source, problem)
    findings = list(unread.values())
    for repo, source in files.values():
        file, problems = check(repo, source)
        if args.recall:
            problems += _unanswered(repo, file)
        findings += [Finding(repo, source, problem) for problem in sorted(problems, key=lambda problem: problem.line)]
    print(report(findings, len(files), args.format))
    # A rule is only guessed from its wording, which must not fail anybody's build.
    counted = [finding.problem for finding in findings if finding.problem.code != RULE_CUE]
    return int(any(args.strict or problem.severity == "error" for problem in counted))


def _place_of(path: str, whole_repository: bool) -> tuple[Repo, str, str]:
    """The repository, a root-relative directory, and the name of one file in it, or "" for all below it."""
    if not os.path.lexists(path):
        raise UsageError(f"{path}: no such file or directory")
    # A hook file may be a link, so only its directory is resolved.
    folder, name = (path, "") if os.path.isdir(path) else os.path.split(os.path.abspath(path))
    repo = find_repo(folder)
    below = "" if whole_repository else repo.relative(folder)
    if below is None:
        raise UsageError(f"{path} is inside .git, where no hook file applies")
    if whole_repository or not name:
        return repo, below, ""
    if ".md" not in name.lower():
        raise UsageError(f"{path} is not a hook file; name a {HOOK_FILE} or a directory")
    return repo, below, name


def _unanswered(repo: Repo, file: HookFile) -> Iterator[Problem]:
    from memhooks.queries.packs import unanswered_cues

    settings = load_settings(repo)
    route = route_for(repo, posixpath.dirname(file.source), sensitivities=settings.sensitivities)
    own = [cue for cue in route.cues if cue.source == file.source]
    lines = {scrub(text).strip(): line for (key, text), line in file.lines.items() if key == "recall_queries"}
    route.knowledge_pages = []
    for start in range(0, len(own), _CUES_AT_ONCE):
        route.cues = own[start : start + _CUES_AT_ONCE]
        for cue in unanswered_cues(repo, settings, route):
            fix = "use the words of the commit or record that answers it, or add one with `memhooks remember`"
            yield Problem("warning", lines[cue.text], "unanswered", f"the cue {quoted(cue.text)} finds nothing", fix)
