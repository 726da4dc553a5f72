"""Paths named in a prompt. `@file` loads a file with no tool event, so this is the only sign of it."""

from __future__ import annotations

import os

from memhooks.core.event import Target
from memhooks.core.prompts import LIBRARY_FOLDERS, ends_of, without_repeats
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
# Where containers keep a project. Under any other folder, a bare file name is too little to go by.
_PROJECT_FOLDERS = ("app", "build", "code", "project", "repo", "src", "task", "workspace")
_MAX_DEPTH = 20


def paths_in(text: str, cwd: str) -> list[Target]:
    """The files and directories that `text` names, from `cwd` or from the repository's root.

    Prose is never a path: a name counts only if it exists, or is a file name in a directory that does.
    """
    text = ends_of(strip_private(text), _MAX_CHARACTERS)
    candidates = _line_by_line(text)
    if len(candidates) > _MAX_CANDIDATES:
        candidates = _first_and_last(_line_by_line(without_repeats(text)), _MAX_CANDIDATES)
    bases = unique([cwd, find_repo(cwd).root]) if candidates else []
    found = []
    for candidate in candidates:
        typed, spans = _split_lines(candidate)
        paths = [path for base in bases if (path := targets.resolve(typed, base))]
        known = [path for path in paths if os.path.exists(path)] or _from_elsewhere(typed, bases)
        known = known or [path for path in paths if _is_new(typed, path)]
        if known and typed.strip("./~"):
            found.append(Target(known[0], spans, "mention"))
    kept = _first_and_last(unique(target.path for target in found), targets.MAX_TARGETS)
    return targets.merged(target for target in found if target.path in kept)


def _line_by_line(text: str) -> list[str]:
    return unique(candidate for line in text.split("\n") for candidate in _candidates(line))


def _first_and_last(names: list[str], most: int) -> list[str]:
    """The person's own sentence is at one end of a paste."""
    return names if len(names) <= most else names[: most // 2] + names[-most // 2 :]


def _from_elsewhere(typed: str, bases: list[str]) -> list[str]:
    """The files here that an absolute path from a container, a CI runner or a teammate ends in, longest match first."""
    path = typed.replace("\\", "/")
    if not (path.startswith("/") or path[1:3] == ":/") or any(part in path.lower() for part in LIBRARY_FOLDERS):
        return []
    parts = path.split("/")[-_MAX_DEPTH:]
    is_top_level = parts[-2] in (*_PROJECT_FOLDERS, *map(os.path.basename, bases))
    endings = [parts[start:] for start in range(1, len(parts) - (not is_top_level))]
    found = (
        targets.resolve("/".join(ending), base)
        for ending in endings
        if ending[0] and ".." not in ending
        for base in bases
    )
    return [path for path in found if path and os.path.isfile(path)]


def _candidates(text: str) -> list[str]:
    """Whatever is quoted, and the words that look like paths. A bare `docs` or `test` is just a word."""
    marked = [piece.strip() for piece in text.split("`")[1::2]]
    marked += [piece for piece in text.split('"')[1::2] if "/" in piece or "." in piece]
    words = text.replace("\\ ", "\0").replace("file://", " ").translate(_SEPARATORS).split()
    words += [part for word in words if not word.isascii() for part in _between_prose(word)]
    # Brackets mostly surround a path, but some frameworks put them inside: `app/(shop)/[id]/page.tsx`.
    words += [
        part for word in words if "/(" not in word and "/[" not in word for part in word.translate(_BRACKETS).split()
    ]
    for word in words:
        word = word.replace("\0", " ").rstrip(".:!?")
        if "://" not in word and (word.startswith("@") or "/" in word or "\\" in word or "." in word):
            marked.append(word)
    return unique(name.removeprefix("@") for name in marked if name)


def _between_prose(word: str) -> list[str]:
    """The file names in a run of Chinese or Japanese, which puts no spaces around them."""
    runs = "".join(" " if character >= "\u3000" else character for character in word).split()
    return [run for run in runs if os.path.splitext(run)[1]]


def _split_lines(candidate: str) -> tuple[str, list[Span]]:
    """`a.py:10-20`, `a.py#L10-L20`, `a.py:10:5` and `a.py::test_name`, as a path and its lines."""
    drive = candidate[:2] if candidate[1:3] in (":/", ":\\") else ""
    typed, _, place = candidate[len(drive) :].partition("::")[0].replace("#", ":").partition(":")
    first, _, last = place.partition(":")[0].replace("L", "").replace("–", "-").partition("-")
    start = as_number(first)
    return drive + typed, [(start, max(start, as_number(last)))] if start else []


def _is_new(typed: str, path: str) -> bool:
    """Whether this reads as a file yet to be written, such as `auth/new.py`, and not as `src/tests` or `1/2.5`."""
    extension = os.path.splitext(typed)[1][1:]
    is_file_name = extension.isalnum() and extension[0].isalpha() and not set(typed) & set(" ()[]{}")
    return is_file_name and bool(os.path.dirname(typed).strip("/")) and os.path.isdir(os.path.dirname(path))
