"""Problems as `validate` prints them: for people, for programs, and as GitHub annotations."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass

from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.hookfile.problems import Problem
from memhooks.routing.display import count

_ANNOTATION_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_ANNOTATION_PROPERTY = _ANNOTATION_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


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
