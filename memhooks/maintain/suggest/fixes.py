"""Things that had to be fixed again and again: a name in the code, or one commit."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import mode

from memhooks.core.words import terms
from memhooks.maintain.suggest.model import MAX_TITLE, Lead, in_quotes
from memhooks.maintain.suggest.past import Commit, Past, home_of, main_files, named_by, stem_of
from memhooks.maintain.suggest.topics import is_fix, is_identifier, is_upkeep, subject_of, topics_of

_LEAST_FIXES = 3
_LEAST_FOLLOW_UPS = 2
_MENTIONS_PER_FIX = 5
_CITED_STRENGTH = 1.5
_MAX_EVIDENCE = 30


def leads(past: Past) -> Iterator[Lead]:
    yield from _by_name(past)
    yield from _by_cause(past)


def _by_name(past: Past) -> Iterator[Lead]:
    """Only identifiers count. Fixes that share plain words, such as "windows", seldom share a lesson."""
    naming: dict[str, list[Commit]] = defaultdict(list)
    for commit in past.commits.values():
        for topic in filter(is_identifier, topics_of(commit.subject)) if commit.code else ():
            naming[topic].append(commit)
    for topic, commits in naming.items():
        # A topic that is spread over many files is a broad label.
        files = main_files(commits) if len(commits) >= _LEAST_FIXES else []
        fixes = [commit for commit in commits if files and files[0] in commit.code and is_fix(commit.text)]
        if len({fix.subject for fix in fixes}) < _LEAST_FIXES or _is_everyday(past, topic, len(fixes)):
            continue
        # A file's own name asks for no more than its history, which a hook looks at anyway.
        if {*terms(topic)} <= {*terms(stem_of(files[0]))} or not _holds(past, files, topic):
            continue
        yield Lead(
            "fixes",
            [f"What went wrong with {topic}{where} before?" for where in (f" in {posixpath.basename(files[0])}", "")],
            f"fixed {len(fixes)} times",
            files,
            home_of(files),
            sum(fix.weight for fix in fixes),
            [past.history.memory(fix.id) for fix in fixes[:_MAX_EVIDENCE]],
            topic=topic,
        )


def _by_cause(past: Past) -> Iterator[Lead]:
    for cause, later in past.links(reverts=False).items():
        fixes = [commit for commit in later if commit.code and is_fix(commit.text)]
        if len(fixes) < _LEAST_FOLLOW_UPS or not (files := main_files(fixes)):
            continue
        original = past.history.memory(cause)
        title = subject_of(original.title)
        if len(title) > MAX_TITLE or original.status or is_upkeep(title):
            continue
        files = named_by(title, files)
        # Fixes that share no words with their cause are still found by its hash, as they abbreviate it.
        cited = [match for fix in fixes for match in re.findall(rf"\b{original.id[:7]}\w{{0,5}}\b", fix.text)]
        by_hash = [f"What broke in {stem_of(files[0])} after {mode(cited)}?"] if cited else []
        yield Lead(
            "fixes",
            [f"What broke after {in_quotes(title)}?", *by_hash],
            f"{len(fixes)} later fixes cite {original.source}",
            files,
            home_of(files),
            _CITED_STRENGTH * sum(fix.weight for fix in fixes),
            [past.history.memory(fix.id) for fix in fixes[:_MAX_EVIDENCE]],
            [original],
        )


def _is_everyday(past: Past, topic: str, fixes: int) -> bool:
    """The name of a central class or a product is in many fixes only because it is in many commits."""
    topic = topic.lower()
    return sum(topic in commit.text.lower() for commit in past.commits.values()) > _MENTIONS_PER_FIX * fixes


def _holds(past: Past, files: list[str], name: str) -> bool:
    return any(name.encode() in Path(past.repo.absolute(file)).read_bytes() for file in files)
