"""Paths named in a prompt. `@file` loads a file with no tool event, so this is the only sign of it."""

from __future__ import annotations

import os

from memhooks.core.event import Target
from memhooks.core.redact import strip_private
from memhooks.core.repo import find_repo
from memhooks.core.words import unique
from memhooks.runtimes import targets
from memhooks.runtimes.payload import as_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Span

_MAX_CHARACTERS = 50_000
_MAX_CANDIDATES = 200
_SEPARATORS = str.maketrans(dict.fromkeys("`\"'<>|,;*=“”‘’«»，。、；：（）「」", " "))
_BRACKETS = str.maketrans(dict.fromkeys("()[]{}", " "))


def paths_in(text: str, cwd: str) -> list[Target]:
    """The files and directories that `text` names, from `cwd` or from the repository's root.

    Prose is never a path: a name counts only if it exists, or is a file name in a directory that does.
    """
    candidates = _candidates(strip_private(text[:_MAX_CHARACTERS]))[:_MAX_CANDIDATES]
    bases = unique([cwd, find_repo(cwd).root]) if candidates else []
    found = []
    for candidate in candidates:
        typed, spans = _split_lines(candidate)
        paths = [path for base in bases if (path := targets.resolve(typed, base))]
        known = [path for path in paths if os.path.exists(path)] or [path for path in paths if _is_new(typed, path)]
        if known and typed.strip("./~"):
            found.append(Target(known[0], spans, "mention"))
    return targets.merged(found)


def _candidates(text: str) -> list[str]:
    """Whatever is quoted, and the words that look like paths. A bare `docs` or `test` is just a word."""
    marked = [piece.strip() for piece in text.split("`")[1::2]]
    marked += [piece for piece in text.split('"')[1::2] if "/" in piece or "." in piece]
    words = text.replace("\\ ", "\0").translate(_SEPARATORS).split()
    words += [part for word in words if not word.isascii() for part in _between_prose(word)]
    # Brackets mostly surround a path, but some frameworks put them inside: `app/(shop)/[id]/page.tsx`.
    words += [
        part for word in words if "/(" not in word and "/[" not in word for part in word.translate(_BRACKETS).split()
    ]
    for word in words:
        word = word.replace("\0", " ").rstrip(".:!?")
        if "://" not in word and (word.startswith("@") or "/" in word or os.sep in word or "." in word):
            marked.append(word)
    return unique(name.removeprefix("@") for name in marked if name)


def _between_prose(word: str) -> list[str]:
    """The file names in a run of Chinese or Japanese, which puts no spaces around them."""
    runs = "".join(" " if character >= "\u3000" else character for character in word).split()
    return [run for run in runs if os.path.splitext(run)[1]]


def _split_lines(candidate: str) -> tuple[str, list[Span]]:
    """`a.py:10-20`, `a.py#L10-L20`, `a.py:10:5` and `a.py::test_name`, as a path and its lines."""
    drive, rest = os.path.splitdrive(candidate.partition("::")[0])
    typed, _, place = rest.replace("#", ":").partition(":")
    first, _, last = place.partition(":")[0].replace("L", "").replace("–", "-").partition("-")
    start = as_number(first)
    return drive + typed, [(start, max(start, as_number(last)))] if start else []


def _is_new(typed: str, path: str) -> bool:
    """Whether this reads as a file yet to be written, such as `auth/new.py`, and not as `src/tests` or `1/2.5`."""
    extension = os.path.splitext(typed)[1][1:]
    is_file_name = extension.isalnum() and extension[0].isalpha() and not set(typed) & set(" ()[]{}")
    return is_file_name and bool(os.path.dirname(typed).strip("/")) and os.path.isdir(os.path.dirname(path))
