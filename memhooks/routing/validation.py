"""A hook file's problems, with those that need the repository, and how `validate` prints them."""

import json
import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from memhooks.core import git
from memhooks.core.files import decode
from memhooks.core.redact import printable
from memhooks.core.repo import HOOK_FILE, Repo
from memhooks.hookfile import lint, text_of
from memhooks.hookfile.parse import HookFile
from memhooks.hookfile.problems import Problem, quoted
from memhooks.routing.chain import SPELLINGS, content, hook_file_in, read
from memhooks.routing.display import count
from memhooks.routing.exclude import Phrases

_ANNOTATION_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_ANNOTATION_PROPERTY = _ANNOTATION_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def check(repo: Repo, source: str) -> tuple[HookFile, list[Problem]]:
    """A file and all of its problems."""
    file = read(repo, source)
    problems = list(file.problems)
    with suppress(OSError):  # among the problems already
        problems += lint.secrets(decode(content(repo, source)))
    if not file.is_broken:
        problems += [*lint.weak_cues(file), *_cancelled_cues(file), *_stale_anchors(repo, file)]
    return file, problems


def dead_anchors(repo: Repo, paths: Iterable[str]) -> list[str]:
    """The root-relative paths that are gone, and not merely outside a sparse checkout."""
    missing = [path for path in paths if not os.path.lexists(repo.absolute(path))]
    elsewhere = _outside_sparse_checkout(repo) if missing else set()
    return [path for path in missing if path not in elsewhere]


def _cancelled_cues(file: HookFile) -> Iterator[Problem]:
    exclude = Phrases(file.fields.get("exclude", []))
    for entry in file.fields.get("recall_queries", []):
        cue = text_of(entry)
        for phrase in sorted(exclude.found_in(cue))[:1]:
            where = f"`exclude` {quoted(phrase)} on line {file.lines['exclude', phrase]}"
            cause = f"{where} filters out the answers to the cue {quoted(cue)}"
            fix = "narrow the exclude, or move the cue to a hook file below this one"
            yield Problem("warning", file.lines["recall_queries", cue], "cancelled-cue", cause, fix)


def _stale_anchors(repo: Repo, file: HookFile) -> Iterator[Problem]:
    for path in dead_anchors(repo, file.anchors):
        cause = f"the anchor {quoted(path)} names no file"
        yield Problem("warning", file.lines["anchors", path], "dead-anchor", cause, "run `memhooks prune`")


def _outside_sparse_checkout(repo: Repo) -> set[str]:
    try:
        listed = git.text(repo, "ls-files", "-z", "-t") if repo.git_dir else ""
    except git.GitError:
        return set()
    return {entry[2:] for entry in listed.split("\0") if entry.startswith("S ")}


def unread_files(repo: Repo, folders: Iterable[str]) -> Iterator[tuple[str, Problem]]:
    """The files in these root-relative directories that are named almost like a hook file, and why none is read."""
    for folder in folders:
        in_use = hook_file_in(repo, folder)
        for source in (posixpath.join(folder, name) for name in SPELLINGS if name != HOOK_FILE):
            if not os.path.isfile(repo.absolute(source)) or (in_use and _is_one_file(repo, source, in_use)):
                continue
            if in_use:
                cause, fix = f"`{posixpath.basename(in_use)}` is read instead", "move its content there"
            elif any(problem.code == "unknown-key" for problem in read(repo, source).problems):
                continue  # a site's page about MemHooks, with keys such as `title`
            else:
                cause, fix = "its name is misspelt and it has no frontmatter of ours", f"rename it to `{HOOK_FILE}`"
            yield source, Problem("warning", 1, "file-name", f"this file is not read: {cause}", fix)


def _is_one_file(repo: Repo, first: str, second: str) -> bool:
    """As where one is a link to the other, or the file system ignores letter case."""
    return os.path.exists(repo.absolute(second)) and os.path.samefile(repo.absolute(first), repo.absolute(second))


@dataclass(frozen=True)
class Finding:
    """A problem in the hook file `source` of a repository."""

    repo: Repo
    source: str
    problem: Problem


def report(findings: Sequence[Finding], file_count: int, style: str) -> str:
    """The whole output in the style "json", "github" or "text"."""
    if style == "json":
        return json.dumps([_as_data(finding) for finding in findings], indent=2)
    errors = sum(finding.problem.severity == "error" for finding in findings)
    total = f"{count(errors, 'error')}, {count(len(findings) - errors, 'warning')}" if findings else "no problems"
    lines = map(_as_annotation if style == "github" else _as_line, findings)
    last = (
        f"{count(file_count, 'hook file')}: {total}"
        if file_count or findings
        else "No hook files here; try --all, or `memhooks init`."
    )
    return printable("\n".join([*lines, last]))


def _as_data(finding: Finding) -> dict[str, str | int]:
    problem = finding.problem
    return {
        "path": finding.source,
        "line": problem.line,
        "severity": problem.severity,
        "code": problem.code,
        "message": problem.cause,
        "fix": problem.fix,
    }


def _as_line(finding: Finding) -> str:
    problem, path = finding.problem, finding.repo.absolute(finding.source)
    if finding.repo.relative(os.curdir) is not None:
        path = os.path.relpath(path)
    return f"{path}:{problem.line}: {problem.severity}: {problem.cause}; {problem.fix} [{problem.code}]".replace(
        "\n", " "
    )


def _as_annotation(finding: Finding) -> str:
    problem = finding.problem
    path = (finding.repo.prefix + finding.source).translate(_ANNOTATION_PROPERTY)
    message = f"{problem.cause}; {problem.fix}".translate(_ANNOTATION_TEXT)
    return f"::{problem.severity} file={path},line={problem.line},title=MemHooks {problem.code}::{message}"
