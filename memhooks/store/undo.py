"""The memories that the last consolidation merged, as they were, kept in the user's data folder."""

import json
import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import TypedDict

from memhooks.core.errors import MemHooksError
from memhooks.core.files import remove, write_atomic
from memhooks.core.repo import Repo
from memhooks.local.records.folders import personal_folders
from memhooks.store import catalog
from memhooks.store.catalog import Stored

_VERSION = 1
_BYTES_AS_TEXT = "latin-1"


class _Original(TypedDict):
    path: str  # a shared memory's is from the root, which may move
    data: str
    mode: int
    modified: int  # a memory that states no date goes by this


class _Merge(TypedDict):
    originals: list[_Original]  # the first is the one whose file stayed
    merged: str


def prepare(repo: Repo, merges: Sequence[tuple[Sequence[Stored], str]]) -> None:
    """Keep each group's files as they are now, with the text that the first will be given."""
    _save(repo, [{"originals": [_original(repo, one) for one in group], "merged": text} for group, text in merges])


def restore(repo: Repo) -> tuple[int, list[str]]:
    """The number of memories brought back, and why any merge was left. That one can be tried again."""
    if not (merges := _load(repo)):
        raise MemHooksError("there is nothing to undo")
    restored, left, refusals = 0, [], []
    for merge in merges:
        if changed := _changed_file(repo, merge):
            left.append(merge)
            refusals.append(f"{changed} has changed since the merge, so that one stays.")
            continue
        for original in reversed(merge["originals"]):  # the merged text goes last
            path = repo.absolute(original["path"])
            write_atomic(path, original["data"].encode(_BYTES_AS_TEXT), mode=original["mode"])
            os.utime(path, ns=(original["modified"],) * 2)
            restored += 1
    _save(repo, left)
    catalog.reindex(repo)
    return restored, refusals


def drop(repo: Repo, path: str) -> None:
    """Keep no copy of a memory that is being forgotten."""
    merges = _load(repo)
    others = [merge for merge in merges if all(repo.absolute(one["path"]) != path for one in merge["originals"])]
    if others != merges:
        _save(repo, others)


def _original(repo: Repo, memory: Stored) -> _Original:
    status = os.stat(memory.path)
    return {
        "path": memory.path if memory.is_personal else os.path.relpath(memory.path, repo.root),
        "data": Path(memory.path).read_bytes().decode(_BYTES_AS_TEXT),
        "mode": stat.S_IMODE(status.st_mode),
        "modified": status.st_mtime_ns,
    }


def _changed_file(repo: Repo, merge: _Merge) -> str:
    """A file that is neither as it was nor as the merge left it. A merge that was cut short leaves some of each."""
    for position, original in enumerate(merge["originals"]):
        name = original["path"]
        path = Path(repo.absolute(name))
        is_behind_link = not os.path.isabs(name) and repo.relative(str(path)) != Path(name).as_posix()
        expected = (original["data"].encode(_BYTES_AS_TEXT), None if position else merge["merged"].encode())
        if is_behind_link or (path.read_bytes() if path.is_file() else None) not in expected:
            return name
    return ""


def _files(repo: Repo) -> list[Path]:
    return [Path(folder, "consolidation.json") for folder in personal_folders(repo, "undo")]


def _load(repo: Repo) -> list[_Merge]:
    for file in filter(Path.exists, _files(repo)):
        try:
            return list(json.loads(file.read_bytes())["merges"])
        except (ValueError, KeyError, TypeError):
            raise MemHooksError(f"{file} is damaged; delete it and run this again") from None
    return []


def _save(repo: Repo, merges: list[_Merge]) -> None:
    files = _files(repo)
    if merges:
        write_atomic(str(files.pop(0)), json.dumps({"version": _VERSION, "merges": merges}).encode(), mode=0o600)
    for file in files:
        remove(str(file))
