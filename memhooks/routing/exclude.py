"""What an `exclude` entry matches: whole words in order, an id, or a gitignore pattern on a record's path."""

from __future__ import annotations

from memhooks.core.config import LOCAL
from memhooks.core.questions import is_commit
from memhooks.core.words import has_phrase, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks_adapters.base import Memory

_SHORTEST_HASH = 7
_MAX_WILDCARDS = 6  # each one more multiplies what a failing match can cost


class Phrases:
    """Entries made ready to be held against many texts."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[tuple[str, list[str]]]] = {}
        for entry in entries:
            if phrase := words(entry):
                self._by_first_word.setdefault(phrase[0], []).append((entry, phrase))

    def found_in(self, *texts: str) -> set[str]:
        """The entries that stand in one of the texts, in any letter case."""
        if not self._by_first_word:
            return set()
        return {
            entry
            for text_words in map(words, texts)
            for first in self._by_first_word.keys() & text_words
            for entry, phrase in self._by_first_word[first]
            if has_phrase(text_words, phrase)
        }


class Excludes:
    def __init__(self, entries: Sequence[str]) -> None:
        self._entries = entries
        self._phrases = Phrases(entries)
        self._ids = [entry.lower().removeprefix("commit ").strip() for entry in entries]

    def covers(self, memory: Memory) -> bool:
        """Whether an entry matches its text, one of its tags, its id, or its root-relative path if it is a record."""
        if not self._entries:
            return False
        if is_commit(memory):
            is_named = any(len(name) >= _SHORTEST_HASH and memory.id.startswith(name) for name in self._ids)
        else:
            is_named = memory.id.lower() in self._ids or (memory.backend == LOCAL and self.covers_path(memory.source))
        return is_named or bool(self._phrases.found_in(memory.text, *memory.tags))

    def covers_path(self, path: str) -> bool:
        return any(_covers(entry, path) for entry in self._entries)


def _covers(pattern: str, path: str) -> bool:
    if "/" not in pattern and "*" not in pattern:
        return False
    pattern, path = pattern.lower().removeprefix("./"), path.lower()
    # Importing pathspec takes longer than most recalls, so first see whether the path has the pattern's fixed parts.
    fixed = pattern.replace("*", "/").replace("?", "/").split("/")
    if "[" not in pattern and "\\" not in pattern and not all(part in path for part in fixed):
        return False
    if pattern.replace("**", "*").count("*") > _MAX_WILDCARDS:
        return False
    import re

    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines([pattern]).match_file(path)
    except (ValueError, re.error):
        return False
