"""Reading a unified diff, as git or `diff -u` writes it."""

from __future__ import annotations

import codecs
import os

from memhooks.core.errors import MemHooksError
from memhooks.guard.hunks import Hunk

MAX_BYTES = 16 << 20
NO_FILE = "/dev/null"


class FileDiff:
    """`old` is the path before the change and `path` the one after. They differ only in a rename."""

    def __init__(self, old: str, path: str) -> None:
        self.is_new, self.is_gone = old == NO_FILE, path == NO_FILE
        self.old = path if self.is_new else old
        self.path = old if self.is_gone else path
        self.hunks: list[Hunk] = []


def parse(diff: bytes) -> list[FileDiff]:
    """The files whose lines change. Text between them, such as a commit's message, is passed over."""
    if len(diff) > MAX_BYTES:
        raise MemHooksError(f"the diff is larger than the limit of {MAX_BYTES >> 20} MiB; check a part of it")
    lines = diff.removesuffix(b"\n").split(b"\n")
    files: list[FileDiff] = []
    at = 0
    while at < len(lines):
        line = lines[at]
        at += 1
        if line.startswith(b"+++ ") and at > 1 and lines[at - 2].startswith(b"--- "):
            files.append(FileDiff(*_paths(lines[at - 2][4:], line[4:], at)))
            if not (at < len(lines) and lines[at].startswith(b"@@")):
                raise _malformed(at, "no hunk follows these file names")
        elif line.startswith(b"@@@"):
            raise _malformed(at, "this is a merge's combined diff; compare it with one parent")
        elif line.startswith(b"@@ "):
            if not files:
                raise _malformed(at, "a hunk comes before any `---` and `+++` lines")
            hunk, at = _hunk(lines, at)
            files[-1].hunks.append(hunk)
    if not files and diff.strip() and not any(line.startswith((b"diff --git ", b"Binary files ")) for line in lines):
        raise MemHooksError("the input is not a unified diff; give it the output of `git diff --no-color`")
    return files


def _hunk(lines: list[bytes], at: int) -> tuple[Hunk, int]:
    """The hunk whose header comes just before `lines[at]`, and where it ends."""
    header = at
    try:
        _, old, new, *_ = lines[at - 1].split()
        (old_start, old_left), (new_start, new_left) = _range(old, b"-"), _range(new, b"+")
    except ValueError:
        raise _malformed(at, "this is not a hunk's header") from None
    hunk = Hunk(old_start + (not old_left), new_start + (not new_left), [])  # an empty side names the line before
    while old_left or new_left:
        if at == len(lines):
            raise _malformed(header, "this hunk is cut short")
        line = lines[at].removesuffix(b"\r") or b" "  # editors strip an empty line's space
        at += 1
        if line[:1] != b"\\":
            old_left, new_left = old_left - (line[:1] != b"+"), new_left - (line[:1] != b"-")
            if line[0] not in b" +-" or min(old_left, new_left) < 0:
                raise _malformed(at, f"this does not fit the hunk that starts on line {header}")
            hunk.lines.append(line)
    return hunk, at


def _range(text: bytes, sign: bytes) -> tuple[int, int]:
    start, comma, count = text[1:].partition(b",")
    if text[:1] != sign or not start.isdigit() or (comma and not count.isdigit()):
        raise ValueError
    return int(start), int(count or 1)


def _paths(old_field: bytes, new_field: bytes, at: int) -> tuple[str, str]:
    try:
        old, new = _name(old_field), _name(new_field)
    except ValueError:
        raise _malformed(at, "this is not a file's name") from None
    # git's `a/` and `b/`, or the letters of `diff.mnemonicPrefix`. With no prefixes the names are the same.
    if old != new and all(name == NO_FILE or name[1:2] == "/" for name in (old, new)):
        old, new = (name if name == NO_FILE else name[2:] for name in (old, new))
    return old, new


def _name(field: bytes) -> str:
    name = field.removesuffix(b"\r").partition(b"\t")[0]
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    if not name or b"\0" in name:
        raise ValueError
    return os.fsdecode(name)


def _malformed(line: int, cause: str) -> MemHooksError:
    return MemHooksError(f"the diff is malformed at line {line}: {cause}")
