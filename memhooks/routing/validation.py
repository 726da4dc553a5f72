"""What `validate` finds in a hook file beyond its syntax. Hooks never run these checks."""

import json
import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from memhooks.core import git
from memhooks.core.files import decode
from memhooks.core.redact import credential_spans, printable, strip_private
from memhooks.core.repo import HOOK_FILE, Repo
from memhooks.core.words import STOP_WORDS, words
from memhooks.hookfile import text_of
from memhooks.hookfile.parse import HookFile
from memhooks.hookfile.problems import Problem, quoted
from memhooks.routing.chain import SPELLINGS, content, hook_file_in, read
from memhooks.routing.display import count
from memhooks.routing.exclude import Phrases

# Words that ask for memories in general, and so narrow nothing down.
_VAGUE = frozenset(
    """background changed changes code context decided decision decisions details directory everything folder happened
    history important info information issues know knowledge matters memories memory module notes past previous prior
    problems project recall recent relevant remember repo repository stuff work""".split()  # noqa: SIM905
)
_ASKING = frozenset(
    "why what which when where who how is are was were do does did has have can should recall find list".split()  # noqa: SIM905
)
_QUESTION_MARKS = "?？؟¿"
_SPECIFIC_WORDS = 4  # this many make a search that can work, even without the form of a question
_ANNOTATION_TEXT = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_ANNOTATION_PROPERTY = _ANNOTATION_TEXT | str.maketrans({":": "%3A", ",": "%2C"})


def check(repo: Repo, source: str) -> tuple[HookFile, list[Problem]]:
    """A file and all of its problems."""
    file = read(repo, source)
    problems = [*file.problems, *_in_text(repo, source)]
    if not file.is_broken:
        problems += [*_weak_cues(file), *_cancelled_cues(file), *_stale_anchors(repo, file)]
    return file, problems


def dead_anchors(repo: Repo, paths: Iterable[str]) -> list[str]:
    """The root-relative paths that are gone, and not merely outside a sparse checkout."""
    missing = [path for path in paths if not os.path.lexists(repo.absolute(path))]
    elsewhere = _outside_sparse_checkout(repo) if missing else set()
    return [path for path in missing if path not in elsewhere]


def _in_text(repo: Repo, source: str) -> Iterator[Problem]:
    """Comments and private spans count too: the whole file is committed."""
    try:
        text = decode(content(repo, source))
    except OSError:
        return  # reported by `chain.read`
    for line in sorted({text.count("\n", 0, start) + 1 for start, _ in credential_spans(text)}):
        yield Problem("error", line, "secret", "this looks like a secret", "remove it, and revoke it if it was shared")
    if not strip_private(f"{text}\n.").endswith("\n."):
        line = text.count("\n", 0, text.lower().rfind("<private")) + 1
        cause = "a private span is never closed, so the text after it is dropped"
        yield Problem("warning", line, "private", cause, "add `</private>`")


def _weak_cues(file: HookFile) -> Iterator[Problem]:
    for cue in map(text_of, file.fields.get("recall_queries", [])):
        all_words = words(cue)
        specific = [word for word in all_words if word not in STOP_WORDS and word not in _VAGUE]
        is_question = any(mark in cue for mark in _QUESTION_MARKS) or bool(_ASKING.intersection(all_words[:1]))
        if not specific:
            cause = "names nothing to look for"
        elif not is_question and len(specific) < _SPECIFIC_WORDS:
            cause = "is a topic, not a question"
        else:
            continue
        fix = 'ask about one decision or failure, as in "Why are refunds never retried?"'
        yield Problem("warning", file.lines["recall_queries", cue], "weak-cue", f"the cue {quoted(cue)} {cause}", fix)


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
    """Each such file in these root-relative directories, with why it is not read."""
    for folder in folders:
        in_use = hook_file_in(repo, folder)
        for source in _near_names(repo, folder):
            if in_use and _is_one_file(repo, source, in_use):
                continue
            if in_use:
                cause, fix = f"`{posixpath.basename(in_use)}` is read instead", "move its content there"
            elif any(problem.code == "unknown-key" for problem in read(repo, source).problems):
                continue  # a site's page about MemHooks, with keys such as `title`
            else:
                cause, fix = "its name is misspelt and it has no frontmatter of ours", f"rename it to `{HOOK_FILE}`"
            yield source, Problem("warning", 1, "file-name", f"this file is not read: {cause}", fix)


def _near_names(repo: Repo, folder: str) -> list[str]:
    sources = (posixpath.join(folder, name) for name in SPELLINGS if name != HOOK_FILE)
    return [source for source in sources if os.path.isfile(repo.absolute(source))]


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
