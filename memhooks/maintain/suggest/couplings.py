"""Files that change together although neither their names nor their places say so."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

from memhooks.core.words import terms
from memhooks.maintain.suggest.model import Lead
from memhooks.maintain.suggest.past import Commit, Past, stem_of
from memhooks.maintain.suggest.topics import topics_of

_MOST_FILES = 5
_LEAST_COMMITS = 4
_LEAST_SHARE = 0.5  # of the quieter file's commits
_MAX_EVIDENCE = 30


def leads(past: Past) -> Iterator[Lead]:
    counts: Counter[str] = Counter()
    together: dict[tuple[str, str], list[Commit]] = defaultdict(list)
    for commit in past.commits.values():
        counts.update(commit.code)
        for pair in combinations(sorted(commit.code), 2) if len(commit.code) <= _MOST_FILES else ():
            together[pair].append(commit)
    for pair, commits in together.items():
        quiet, busy = sorted(pair, key=counts.__getitem__)
        if len(commits) < max(_LEAST_COMMITS, _LEAST_SHARE * counts[quiet]) or _is_evident(quiet, busy):
            continue
        yield Lead(
            "coupling",
            _questions(quiet, busy, commits),
            f"{len(commits)} of the {counts[quiet]} commits to {quiet} also changed {busy}",
            [quiet],
            posixpath.dirname(quiet),
            sum(commit.weight for commit in commits) / 2,
            [past.history.memory(commit.id) for commit in commits[:_MAX_EVIDENCE]],
        )


def _questions(quiet: str, busy: str, commits: list[Commit]) -> list[str]:
    """By the files' names, or else by what most of the commits speak of."""
    questions = [f"Why do changes to {name(quiet)} affect {name(busy)}?" for name in (str, posixpath.basename)]
    for topic, count in Counter(topic for commit in commits for topic in topics_of(commit.subject)).most_common(1):
        if 2 * count >= len(commits):
            questions.append(f"Why do {topic} changes affect both {stem_of(quiet)} and {stem_of(busy)}?")
    return questions


def _is_evident(one: str, other: str) -> bool:
    """Neighbours, or namesakes such as a header and its source."""
    stems = [set(terms(stem_of(path))) for path in (one, other)]
    return posixpath.dirname(one) == posixpath.dirname(other) or bool(stems[0] & stems[1])
