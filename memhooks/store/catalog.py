"""The files of the store: where they are, which one an id means, and keeping the index up with them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes
from memhooks.core.links import refuse_way_out
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.records import folders, indexer
from memhooks.local.records.reader import MAX_BYTES, Record, read_record

_INDEX_WAIT_SECONDS = 2
_MOST_INDEXED_NOW = 200


@dataclass(frozen=True)
class Stored:
    path: str  # on disk
    source: str  # as packs cite it
    content: str  # the whole file, as it was read
    record: Record

    @property
    def id(self) -> str:
        return self.record.id or self.source

    @property
    def is_personal(self) -> bool:
        return not self.source.startswith(folders.STORE)


def folder_for(repo: Repo, *, personal: bool) -> str:
    """Where a new memory goes."""
    if personal:
        return folders.personal_folders(repo)[0]
    refuse_way_out(repo, repo.absolute(folders.STORE))
    if not _is_own_folder(repo):
        raise MemHooksError(f"{folders.STORE} is behind a symbolic link, which the store never follows")
    return repo.absolute(folders.STORE)


def stored(repo: Repo, containing: str = "") -> Iterator[Stored]:
    """Our own memories, read from the files. Those whose name or text lacks `containing` are not even parsed."""
    roots = folders.personal_folders(repo)
    if _is_own_folder(repo):
        roots.append(repo.absolute(folders.STORE))
    for path in sorted(folders.walk(roots)[1]):
        with suppress(OSError, MemHooksError):
            content = decode(read_bytes(path, MAX_BYTES))
            if containing.lower() in f"{path}\n{content}".lower():
                yield Stored(path, printable(folders.source_of(repo, path)), content, read_record(path))


def named(repo: Repo, name: str) -> Stored | None:
    """The one stored memory with exactly this id, or in this file."""
    path = os.path.abspath(name)
    candidates = stored(repo, containing=os.path.basename(name))
    found = [one for one in candidates if name.lower() == one.id.lower() or name == one.source or path == one.path]
    if len(found) > 1:
        raise MemHooksError(f"{name} could mean {' or '.join(one.path for one in found)}; give the file instead")
    return found[0] if found else None


def reindex(repo: Repo) -> None:
    """Spare the next hook this work. If it cannot be done now, the next recall does it."""
    with suppress(MemHooksError, OSError, database.Error):
        indexer.update(repo, most=_MOST_INDEXED_NOW, wait=_INDEX_WAIT_SECONDS)


def _is_own_folder(repo: Repo) -> bool:
    """Even a link within the repository could lead to decision records that are not ours to change."""
    return repo.relative(repo.absolute(folders.STORE)) == folders.STORE
