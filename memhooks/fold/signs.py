"""What makes a piece of output worth reading, told by its words. No pattern is used, since `re` is slow to import."""

from __future__ import annotations

_TO_SPACES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256))
_ALARMS = frozenset(
    b"error errors err errno fail fails failed failing failure failures fatal panic panicked exception traceback"
    b" abort aborted assert assertion crash crashed critical conflict denied refused rejected forbidden unauthorized"
    b" enoent eacces eperm econnrefused econnreset eaddrinuse etimedout oomkilled segfault sigsegv sigkill sigabrt"
    b" cannot unable undefined unexpected invalid expected segmentation killed warning warn deprecated".split()
)
_ALARM_ENDINGS = (b"error", b"exception", b"warning")  # as in `KeyError`
_ALARM_PHRASES = (
    "not found",
    "no such",
    "not ok",
    "timed out",
    "could not",
    "couldn't",
    "can't",
    "data race",
    "exit status",
    "exit code",
    "out of memory",
    *"✗✘✕✖❌",
)
_PASSES = ("--- PASS", "=== RUN", "=== PAUSE", "=== CONT", "PASS", "ok ", "✓", "✔")
_SMALL_WORDS = frozenset(
    b"a an and are as be because but by can could does for if in is it not of on or should so that the there this to"
    b" was we when which will with would you".split()
)
_SENTENCE_WORDS = 12
_LETTERS_OF_A_SENTENCE = 40  # in a script other than Latin, whose small words we do not know


def is_alarm(text: str) -> bool:
    """Whether it tells of an error, a failure or a warning. A test that passed may have any name."""
    if text.lstrip().startswith(_PASSES):
        return False
    words = _words(lowered := text.lower())
    return (
        not _ALARMS.isdisjoint(words)
        or any(map(lowered.__contains__, _ALARM_PHRASES))
        or text.lstrip().startswith("×")  # further on, it multiplies
        or (("error" in lowered or "exception" in lowered or "warning" in lowered) and _has_ending(words))
    )


def is_prose(text: str) -> bool:
    """Whether somebody wrote it to be read, as a review, an issue or a manual is."""
    if not text.isascii() and sum(letter > "\u036f" and letter.isalpha() for letter in text) >= _LETTERS_OF_A_SENTENCE:
        return True
    words = _words(text.lower())
    return len(words) >= _SENTENCE_WORDS and 7 * sum(map(_SMALL_WORDS.__contains__, words)) >= len(words)


def names_a_place(text: str) -> bool:
    """Whether it opens with `FILE.EXT:LINE`, as the findings of compilers, linters and tests do."""
    name, _, rest = text.lstrip().partition(":")
    return rest[:1].isdigit() and " " not in name and "." in name and name.rpartition(".")[2].isalpha()


def _words(text: str) -> list[bytes]:
    return text.encode().translate(_TO_SPACES).split()


def _has_ending(words: list[bytes]) -> bool:
    return any(word.endswith(_ALARM_ENDINGS) and b"_" not in word and word[:4] != b"test" for word in words)
