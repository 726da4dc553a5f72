"""What `validate` finds in a hook file beyond its syntax. Hooks never run these checks."""

import os
from collections.abc import Iterable, Iterator

from memhooks.core import git
from memhooks.core.files import decode
from memhooks.core.redact import credential_spans, strip_private
from memhooks.core.repo import Repo
from memhooks.core.words import STOP_WORDS, words
from memhooks.hookfile.parse import HookFile
from memhooks.hookfile.problems import Problem, quoted
from memhooks.routing import loading
from memhooks.routing.exclude import Phrases
from memhooks.routing.route import text_of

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


def check(repo: Repo, source: str) -> tuple[HookFile, list[Problem]]:
    """A file and all of its problems."""
    file = loading.read(repo, source)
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
        text = decode(loading.content(repo, source))
    except OSError:
        return  # reported by `loading.read`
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
