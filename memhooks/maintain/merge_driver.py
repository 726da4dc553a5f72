"""Our git merge driver, and its set-up. Cues and anchors merge as sets, and the rest as git would.

All three versions are first given the merged sets. Git then sees no change in those, and merges what is left.
"""

import os
import re
import shlex
import sysconfig
import tempfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memhooks.core import git, programs
from memhooks.core.errors import MemHooksError
from memhooks.core.files import write_atomic
from memhooks.core.repo import HOOK_FILE, Repo
from memhooks.core.words import words
from memhooks.hookfile import entries, text_of
from memhooks.hookfile.anchor_block import with_anchors
from memhooks.hookfile.document import Document
from memhooks.hookfile.entries import CUES
from memhooks.hookfile.layout import indent_of
from memhooks.maintain.notes import key_of

_COUNTS_OF_CONFLICTS = tuple(range(128))  # the exit statuses of a `git merge-file` that did its work
# What the driver prints once it has done the merge. An exit status cannot tell a conflict from a broken install.
MERGED, CONFLICTS = "merged", "conflicts"
_QUOTED_OR_COMMENT = re.compile(r"""(?<!\w)(?:"(?:\\.|[^"\\\n])*"|'[^'\n]*')|(?<!\S)(#.*\S)""")
_DRIVER = "memhooks"
_SETTING = f"merge.{_DRIVER}.driver"
_LINE_MERGES = ("unspecified", "set", "text", "union")  # any other `merge` attribute is a choice that we respect


@dataclass(frozen=True)
class Merged:
    data: bytes
    is_clean: bool


@dataclass(frozen=True)
class _Cue:
    entry: Any
    origin: Document | None  # where its spelling and its comment come from


def merge(repo: Repo, base: bytes, ours: bytes, theirs: bytes, marker_size: int) -> Merged:
    try:
        versions = [Document.read(data, HOOK_FILE) for data in (base, ours, theirs)]
        merged = _merge_sets(repo, versions, marker_size, keep_places=True)
        if not (merged and merged.is_clean):
            merged = _merge_sets(repo, versions, marker_size, keep_places=False)
    except (MemHooksError, UnicodeError):
        merged = None
    return merged or _merge_lines(repo, [base, ours, theirs], marker_size)


def _merge_sets(repo: Repo, versions: list[Document], marker_size: int, *, keep_places: bool) -> Merged | None:
    """None if the result loses anything or repeats a cue. Unless they `keep_places`, new cues are placed anew."""
    base, ours, theirs = versions
    old, mine, yours = (set(version.file.anchors) for version in versions)
    anchors = (mine & yours) | ((mine | yours) - old)
    cues = _merged_cues(base, ours, theirs)
    levelled = []
    for version in versions:
        new = () if keep_places else _cues_of(version).keys() - _cues_of(base).keys()
        moving = {key: _Cue(entry, version) for key, entry in _cues_of(version).items() if key in new}
        version = _with_cues(_without_cues(version, moving), cues | moving)
        levelled.append(with_anchors(version, anchors).text.encode("utf-8", "surrogateescape"))
    merged = _merge_lines(repo, levelled, marker_size)
    saved_like = theirs if (ours.mark, ours.encoding) == (base.mark, base.encoding) else ours
    text = merged.data.decode("utf-8", "surrogateescape")
    if _loses_text(base.text, ours.text, theirs.text, text):
        return None
    data = saved_like.mark + text.encode(saved_like.encoding, "surrogateescape")
    if merged.is_clean:
        result = Document.read(data, HOOK_FILE)
        has_all = _cues_of(result).keys() == cues.keys() and set(result.file.anchors) == anchors
        if not has_all or _repeats(result) > _repeats(ours) + _repeats(theirs):
            return None
    return replace(merged, data=data)


def _loses_text(base: str, ours: str, theirs: str, merged: str) -> bool:
    """Whether a comment that neither side deleted, or a word that either added, is gone. Sets know of neither."""
    old, mine, yours, left = (
        Counter(filter(None, _QUOTED_OR_COMMENT.findall(text))) for text in (base, ours, theirs, merged)
    )
    if ((mine & yours) | ((mine | yours) - old)) - left:
        return True
    old, mine, yours, left = (Counter(words(text)) for text in (base, ours, theirs, merged))
    return bool(((mine | yours) - old) - left)


def _merged_cues(base: Document, ours: Document, theirs: Document) -> dict[str, _Cue]:
    """In our order, with theirs where they put them. A cue that one side removed stays if the other changed it."""
    old, mine, yours = map(_cues_of, (base, ours, theirs))
    order, at = list(mine), 0
    for key in yours:
        if key in mine:
            at = order.index(key)
        else:
            while at < len(order) and order[at] not in yours and order[at] not in old:
                at += 1
            order.insert(at, key)
        at += 1
    merged = {}
    for key in order:
        entry, origin = (mine[key], ours) if key in mine else (yours[key], theirs)
        if key in mine and key in yours:
            # Where both added it with other settings, a bare question as the base lets git weigh the two.
            merged[key] = _Cue(entry, origin) if entry == yours[key] else _Cue(text_of(entry), None)
        elif entry != old.get(key):
            merged[key] = _Cue(entry, origin)
    return merged


def _with_cues(document: Document, cues: dict[str, _Cue]) -> Document:
    previous = ""
    for key, cue in cues.items():
        present = [key_of(entry) for entry in document.entries(CUES)]
        if key not in present:
            position = present.index(previous) + 1 if previous in present else 0
            document = entries.add(document, CUES, cue.entry, position, _spelling(cue, document))
        previous = key
    return _without_cues(document, _cues_of(document).keys() - cues.keys())


def _without_cues(document: Document, keys: Collection[str]) -> Document:
    for entry in document.entries(CUES):
        if key_of(entry) in keys:
            document = entries.remove(document, CUES, entry)
    return document


def _spelling(cue: _Cue, destination: Document) -> list[str]:
    """The cue's lines as its author wrote them, with the new comments above it."""
    if not cue.origin:
        return []
    for _, span in entries.written(cue.origin, CUES, text_of(cue.entry))[:1]:
        lines, start = cue.origin.clean, span.start
        if lines[start].lstrip().startswith("-"):
            while lines[start - 1].lstrip().startswith("#") and lines[start - 1] not in destination.clean:
                start -= 1
            indent = indent_of(lines[span.start])
            return [line.rstrip("\r\n").removeprefix(indent) for line in cue.origin.lines[start : span.stop]]
    return []


def _cues_of(document: Document) -> dict[str, Any]:
    return {key_of(entry): entry for entry in document.entries(CUES)}


def _repeats(document: Document) -> int:
    return len(document.entries(CUES)) - len(_cues_of(document))


def _merge_lines(repo: Repo, versions: list[bytes], marker_size: int) -> Merged:
    with tempfile.TemporaryDirectory() as folder:
        base, ours, theirs = paths = [str(Path(folder, name)) for name in ("base", "ours", "theirs")]
        for path, data in zip(paths, versions, strict=True):
            Path(path).write_bytes(data)
        labels = ("-L", "ours", "-L", "base", "-L", "theirs")
        command = ("merge-file", "--stdout", f"--marker-size={marker_size}", *labels, ours, base, theirs)
        try:
            return Merged(git.run(repo, *command), is_clean=True)
        except git.GitError:
            return Merged(git.run(repo, *command, ok=_COUNTS_OF_CONFLICTS), is_clean=False)


def set_up(repo: Repo) -> None:
    """Set the driver up for this clone. It is optional, so without git or write access nothing happens."""
    if not repo.common_dir:
        return
    try:
        if git.text(repo, "config", "--local", "--get", _SETTING, ok=(0, 1)).strip() != _command():
            git.run(repo, "config", "--local", "--replace-all", _SETTING, _command())
        if git.text(repo, "check-attr", "merge", "--", HOOK_FILE).split()[-1] in _LINE_MERGES:
            _append_line(Path(repo.common_dir, "info", "attributes"), f"{HOOK_FILE} merge={_DRIVER}")
    except (git.GitError, OSError):
        pass


def _command() -> str:
    """If nothing merges the file, git keeps our side alone with no markers. So `git merge-file` stands behind us."""
    # Git started from an editor may have a PATH that does not lead to us.
    installed = programs.find("memhooks", [sysconfig.get_path("scripts")]) or "memhooks"
    quoted = shlex.quote(installed.replace(os.sep, "/")).replace("%", "%%")
    program = f'"$(command -v memhooks || echo {quoted})"'
    return (
        f'case "$({program} merge-driver --marker-size %L %O %A %B 2>/dev/null)" in '
        f"{MERGED}*) ;; {CONFLICTS}*) exit 1 ;; "
        "*) git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
    )


def _append_line(path: Path, line: str) -> None:
    before = path.read_bytes() if path.exists() else b""
    if line.encode() not in before.splitlines():
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        write_atomic(str(path), before + gap + line.encode() + b"\n")
