"""The names that a repository has gone by, so that what the user keeps under them follows it.

A clone is told from every other by a random token in its git directory, where nothing committed can reach. The user's
data folder has a note for each token, with the names in use, and one for each name, with the clone that first used it.
"""

from __future__ import annotations

import os

from memhooks.core import fastjson, state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_utf8, write_atomic

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection
    from typing import Any

    from memhooks.core.repo import Repo

_VERSION = 1
_TOKEN = "info/memhooks-id"  # not in our state, which may be deleted at any time
_MAX_BYTES = 256 * 1024
_WAIT_SECONDS = 0.5


class Identity:
    """`names` are best first. `remote` names the origin, or else `sources` are the names of a local one."""

    def __init__(self, repo: Repo, folder: str, remote: str = "", sources: Collection[str] = ()) -> None:
        self._repo = repo
        self._notes = os.path.join(state.user_dir("data"), "projects")
        self._token = _token_in(repo.common_dir)
        self._own = self._note(self._key()) if self._token else {}
        kept: list[str] = self._own.get("names", [])
        self._remote, note = self._first_free(remote, lambda _: True) if remote else ("", {})
        origins = [self._remote] if remote else list(sources)

        def is_ours(claim: dict[str, Any]) -> bool:
            """It is ours also if a clone of the same origin stood here before."""
            owner = claim.get("clone", "")
            if claim["key"] in kept or owner.partition("/")[0] == self._token:
                return True
            return bool(origins) and self._note(owner).get("names", [])[:1] == origins[:1]

        self.folder = self._first_free(folder, is_ours)[0]
        # A name keeps its rank, or else removing a remote would let older settings override newer ones.
        first = origins or ([] if self.folder in kept else [self.folder])
        self.names: list[str] = list(dict.fromkeys([*first, *kept, *note.get("earlier", []), self.folder]))

    def keep(self, in_use: Collection[str] = ()) -> None:
        """Hold on to the first name and to those `in_use`. Without a git directory to write in, nothing is held."""
        kept, git_dir = self._own.get("names", []), self._repo.common_dir
        names = [name for name in self.names if name == self.names[0] or name in in_use or name in kept]
        if not git_dir or (names, git_dir) == (kept, self._own.get("git_dir")):
            return
        from memhooks.core.locks import Lock

        try:
            if self._token or os.access(git_dir, os.W_OK):
                with Lock(os.path.join(self._notes, "lock"), _WAIT_SECONDS):
                    self._save(git_dir, names)
                self._own = self._note(self._key())
        except (OSError, MemHooksError):  # the next call tries again
            pass

    def _save(self, git_dir: str, names: list[str]) -> None:
        self._token = _token_in(git_dir)
        own = self._note(self._key())
        before = own.get("git_dir", git_dir)
        is_copy = _token_in(before) == self._token and not os.path.samefile(before, git_dir)
        if not self._token or is_copy:  # a copy starts with the original's names, and adds none to them
            self._token = os.urandom(16).hex()
            write_atomic(os.path.join(git_dir, _TOKEN), f"{self._token}\n".encode())
            os.chmod(os.path.join(git_dir, _TOKEN), 0o644)  # every user of this clone goes by it
        names = list(dict.fromkeys([*names, *own.get("names", [])]))
        self._write(self._key(), git_dir=git_dir, names=names)
        if self.folder in names and not self._note(self.folder):
            self._write(self.folder, clone=self._key())
        # Other clones of a new address learn the old ones. A project that was known already gains none.
        if self._remote and not self._note(self._remote):
            self._write(self._remote, earlier=[name for name in names[1:] if not os.path.isabs(name)])

    def _first_free(self, name: str, is_ours: Callable[[dict[str, Any]], bool]) -> tuple[str, dict[str, Any]]:
        """`name`, or `name#2` and so on while it, or its digest, belongs to another project; with its note."""
        candidate, number = name, 1
        while (note := self._note(candidate)) and not (note["key"] == candidate and is_ours(note)):
            number += 1
            candidate = f"{name}#{number}"
        return candidate, note

    def _key(self) -> str:
        return f"{self._token}/{self._repo.prefix}"

    def _path(self, key: str) -> str:
        return os.path.join(self._notes, f"{state.digest(key)}.json")

    def _note(self, key: str) -> dict[str, Any]:
        try:
            note = fastjson.loads(read_utf8(self._path(key), _MAX_BYTES))
        except (OSError, ValueError, MemHooksError):
            return {}
        return note if isinstance(note, dict) and note.get("version") == _VERSION and "key" in note else {}

    def _write(self, key: str, **fields: object) -> None:
        import json

        text = json.dumps({"version": _VERSION, "key": key, **fields}, indent=2)
        write_atomic(self._path(key), f"{text}\n".encode(), mode=0o600)


def _token_in(git_dir: str | None) -> str:
    try:
        return read_utf8(os.path.join(git_dir, _TOKEN), _MAX_BYTES).strip() if git_dir else ""
    except (OSError, MemHooksError):
        return ""
