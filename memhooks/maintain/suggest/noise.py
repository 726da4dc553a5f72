"""Excludes. One hides every memory that has its words, so only a bot's own signature is safe to suggest."""

from collections import Counter
from collections.abc import Iterator

from memhooks.core.words import words
from memhooks.local.commits.history import BOT
from memhooks.maintain.suggest.model import Suggestion
from memhooks.maintain.suggest.past import Past, home_of
from memhooks.routing.exclude import Phrases

_LEAST_COMMITS = 10
_LEAST_SHARE = 0.1
_LEAST_WORDS, _MOST_CHARACTERS = 2, 60
_SHOWN = 3


def excludes(past: Past) -> Iterator[tuple[str, Suggestion]]:
    """A directory, and a line that marks many of its commits. It is no subject, since a revert quotes that."""
    bots = [commit for commit in past.commits.values() if commit.traits & BOT and commit.paths]
    lines = Counter(line for commit in bots for line in _signatures(commit.text))
    for line, count in lines.most_common(1):
        marked = [commit for commit in bots if line in _signatures(commit.text)]
        folder = home_of(min(commit.paths) for commit in marked)
        inside = f"{folder}/".lstrip("/")
        there = [commit for commit in past.commits.values() if any(path.startswith(inside) for path in commit.paths)]
        if count >= max(_LEAST_COMMITS, _LEAST_SHARE * len(there)) and not _is_used_by_people(past, line):
            reason = f"a bot's signature on {count} of {len(there)} commits, and on none by a person"
            evidence = [past.history.memory(commit.id) for commit in marked[:_SHOWN]]
            yield folder, Suggestion("exclude", line, "noise", reason, evidence)


def _signatures(text: str) -> list[str]:
    lines = (line.partition("<")[0].strip() for line in reversed(text.split("\n")[1:]))
    plain = (line for line in lines if len(line) <= _MOST_CHARACTERS and not {*"/*"} & {*line})
    return [*dict.fromkeys(line for line in plain if len(words(line)) >= _LEAST_WORDS)]


def _is_used_by_people(past: Past, line: str) -> bool:
    return any(map(Phrases([line]).found_in, past.history.messages_by_people()))
