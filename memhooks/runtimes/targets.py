"""Building targets: paths as agents type them, and line spans in the file as it now is."""

from __future__ import annotations

import os

from memhooks.core import files
from memhooks.core.errors import MemHooksError
from memhooks.core.event import Target
from memhooks.runtimes.payload import as_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks.core.event import Action, Span

MAX_TARGETS = 24
MAX_SPANS = 20
WILDCARDS = "*?[{"
_MAX_PATH_LENGTH = 4096
_MAX_FILE_BYTES = 2 << 20
_WEAKEST_FIRST = ("search", "mention", "read", "edit", "delete")


def resolve(typed: str, cwd: str) -> str | None:
    """The absolute form of a path; None if no file could have that name."""
    if not typed or len(typed) > _MAX_PATH_LENGTH or "\0" in typed or "\n" in typed:
        return None
    try:
        os.fsencode(typed)
    except UnicodeError:
        return None
    if typed == "~" or typed.startswith(("~/", "~" + os.sep)):
        typed = os.path.expanduser(typed)
    return os.path.normpath(os.path.join(cwd, typed))


def touched(typed: str, cwd: str, action: Action, spans: Sequence[Span] = ()) -> list[Target]:
    path = resolve(typed, cwd)
    return [Target(path, spans, action)] if path else []


def read(typed: str, cwd: str, first: int = 0, count: int = 0) -> list[Target]:
    """A read of `count` lines from line `first`, where 0 leaves that end open."""
    path = resolve(typed, cwd)
    if not path:
        return []
    first = max(first, 1)
    if count > 0:
        return [Target(path, [(first, first + count - 1)])]
    last = len(lines_of(path)) if first > 1 else 0
    return [Target(path, [(first, last)] if last >= first else [])]


def edited(typed: str, cwd: str, *new_texts: str, spans: Sequence[Span] = ()) -> list[Target]:
    """An edit of `spans`, where the runtime gives them, or else of the lines that now hold `new_texts`."""
    path = resolve(typed, cwd)
    if not path:
        return []
    if not spans and any(new_texts):
        content = text_of(path)
        spans = [span for text in new_texts[:MAX_SPANS] for span in _places_of(text, content)]
    return [Target(path, spans, "edit")]


def searched(folder: str, cwd: str, pattern: str = "") -> list[Target]:
    """A search under `folder`, narrowed to the directory that a glob `pattern` starts with."""
    base = resolve(folder or ".", cwd)
    return touched(glob_folder(pattern) or ".", base, "search") if base else []


def glob_folder(pattern: str) -> str:
    """The directory that holds every match: `src/auth` for `src/auth/**/*.py`."""
    for wildcard in WILDCARDS:
        pattern = pattern.partition(wildcard)[0]
    return os.path.dirname(pattern)


def diff_spans(diff: str) -> list[Span]:
    """The lines that one file's unified diff changed."""
    spans: list[Span] = []
    for hunk in f"\n{diff}".split("\n@@ -")[1 : MAX_SPANS + 1]:
        header, *lines = hunk.split("\n")
        spans += hunk_spans(as_number(header.partition(" +")[2].partition(" ")[0].partition(",")[0]), lines)
    return spans


def hunk_spans(first: int, lines: Iterable[str]) -> list[Span]:
    """The added lines of a hunk that now starts at line `first`. A removal counts as the line that follows it."""
    changed, number = [], max(first, 1)
    for line in lines:
        if line.startswith(("+", "-")):
            changed.append((number, number))
        if not line.startswith(("-", "\\")):
            number += 1
    return _joined(changed)


def merged(targets: Iterable[Target]) -> list[Target]:
    """One target a path, with its strongest action. Past `MAX_TARGETS`, the weakest are left out."""
    by_path: dict[str, Target] = {}
    for target in targets:
        known = by_path.get(target.path)
        if known and known.action == target.action:
            spans = known.spans + target.spans if known.spans and target.spans else ()
            by_path[target.path] = Target(target.path, spans, target.action, known.moved_from or target.moved_from)
        elif not known or target.action == "edit" or _strength(target) > _strength(known):
            by_path[target.path] = target  # an edit also wins over a delete before it: the file is back
    kept = {target.path for target in sorted(by_path.values(), key=_strength, reverse=True)[:MAX_TARGETS]}
    return [
        Target(path, _joined(target.spans)[:MAX_SPANS], target.action, target.moved_from)
        for path, target in by_path.items()
        if path in kept
    ]


def text_of(path: str) -> str:
    """A file's text; empty if it is missing or too large to look through in a hook."""
    try:
        return files.read_utf8(path, _MAX_FILE_BYTES)
    except (OSError, MemHooksError):
        return ""


def lines_of(path: str) -> list[str]:
    text = text_of(path)
    return text.removesuffix("\n").split("\n") if text else []


def _places_of(text: str, content: str) -> list[Span]:
    """Where `text` stands. If that is in many places, it does not tell which one was edited."""
    text = text.replace("\r\n", "\n").strip("\n")
    if not text.strip() or content.count(text) > 3:
        return []
    spans, line, height = [], 1, text.count("\n")
    for before in content.split(text)[:-1]:
        line += before.count("\n")
        spans.append((line, line + height))
        line += height
    return spans


def _joined(spans: Iterable[Span]) -> list[Span]:
    joined: list[Span] = []
    for first, last in sorted(spans):
        if joined and first <= joined[-1][1] + 1:
            joined[-1] = (joined[-1][0], max(last, joined[-1][1]))
        else:
            joined.append((first, last))
    return joined


def _strength(target: Target) -> int:
    return _WEAKEST_FIRST.index(target.action)
