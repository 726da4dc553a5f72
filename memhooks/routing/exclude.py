"""What an `exclude` entry matches: whole words in order, or a gitignore pattern on a record's path."""

from __future__ import annotations

from memhooks.core.words import has_phrase, words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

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


def excluded_by(
    entries: Sequence[str], text: str, tags: Iterable[str] = (), record_path: str | None = None
) -> str | None:
    """The first entry that matches a memory's text, one of its tags, or its root-relative path if it is a record."""
    found = Phrases(entries).found_in(text, *tags)
    return next((entry for entry in entries if entry in found or (record_path and _covers(entry, record_path))), None)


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
