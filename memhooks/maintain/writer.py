"""The one way in which a hook file is changed: under a lock, and in one step."""

import os
from collections.abc import Callable

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import match_access, remove, write_atomic
from memhooks.core.links import refuse_way_out
from memhooks.core.locks import Lock
from memhooks.core.repo import Repo
from memhooks.hookfile.document import Document
from memhooks.routing import chain

_WAIT_SECONDS = 60


def read(repo: Repo, source: str) -> Document:
    """A hook file that we may change; an empty document if there is none yet."""
    path = repo.absolute(source)
    refuse_way_out(repo, path)
    if (target := repo.relative(path)) is None or (os.path.islink(path) and not target.lower().endswith(".md")):
        raise MemHooksError(f"{source}: a symbolic link to something other than this repository's Markdown")
    try:
        return Document.read(chain.content(repo, source) if os.path.lexists(path) else b"", source)
    except OSError as error:
        raise MemHooksError(f"{source}: {error.strerror}") from None


def rewrite(repo: Repo, source: str, change: Callable[[Document], Document]) -> bool:
    """Put `change` into effect, and say whether that changed the file."""
    path = os.path.realpath(repo.absolute(source))
    draft = repo.state("drafts", state.digest(path))
    with Lock(f"{draft}.lock", _WAIT_SECONDS):
        while True:
            stamp = state.stamp(path)
            before = read(repo, source)
            after = change(before)
            if after.data == before.data:
                return False
            if stamp and not os.access(path, os.W_OK):
                raise MemHooksError(f"{source} is read-only")
            # Drafted in our state, so that a kill leaves nothing in the work tree.
            _write_draft(draft, path, after.data)
            if state.stamp(path) == stamp:  # editors and git do not take our lock
                _move(draft, path, after.data)
                return True


def _write_draft(draft: str, path: str, data: bytes) -> None:
    remove(draft)
    with open(draft, "xb") as file:
        match_access(file.fileno(), path)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _move(draft: str, path: str, data: bytes) -> None:
    try:
        os.replace(draft, path)
    except OSError:  # our state is on another file system
        remove(draft)
        write_atomic(path, data)
