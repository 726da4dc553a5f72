"""Who wrote each line of a file at HEAD, from a cache that `git_blame` fills."""

from __future__ import annotations

import os
import time
import zlib

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes
from memhooks.local.commits.line_map import MAX_FILE_BYTES, spans_at_head

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memhooks.core.event import Span
    from memhooks.core.repo import Repo

_HOOK_WAIT_SECONDS = 0.3
_POLL_SECONDS = 0.005
_MAX_JOBS_PER_HOOK = 4


class Blame:
    """Line `n` was last changed by `hashes[owners[n - 1]]`. `names` are the paths that the file has had."""

    __slots__ = ("hashes", "lines", "names", "owners", "text")

    def __init__(self, hashes: list[str], owners: list[int], names: list[str], packed_text: bytes) -> None:
        self.hashes = hashes
        self.owners = owners
        self.names = names
        self.text = zlib.decompress(packed_text)  # the lines, stripped
        self.lines = self.text.split(b"\n")

    def locate(self, file: str, spans: Sequence[Span]) -> list[Span]:
        """Spans of the working file as spans of these lines."""
        head = self.lines
        try:
            working = [*map(bytes.strip, read_bytes(file, MAX_FILE_BYTES).removesuffix(b"\n").split(b"\n"))]
        except (OSError, MemHooksError):
            working = head
        if working == head:
            return [(start, min(end, len(head))) for start, end in spans if start <= len(head)]
        return spans_at_head(head, working, spans)


def blames_of(repo: Repo, head: str, versions: Mapping[str, str], seconds: float | None) -> dict[str, Blame]:
    """The blame of each path that is ready within `seconds`; with None, of every path, however long it takes.

    A path's version is any text that changes when its history does. Its blob would not do: a rebase keeps that.
    """
    files = {path: repo.state("blame", state.digest(f"{repo.prefix}{path}\0{versions[path]}")) for path in versions}
    entries = {path: state.load(file) for path, file in files.items()}
    missing = {path: files[path] for path, entry in entries.items() if entry is None}
    if missing and seconds is None:
        from memhooks.local.commits import git_blame

        entries.update(git_blame.blame_all(repo, head, missing))
    elif missing and seconds is not None:
        from memhooks.core import jobs

        give_up = time.monotonic() + min(seconds, _HOOK_WAIT_SECONDS)
        awaited = dict([*missing.items()][:_MAX_JOBS_PER_HOOK])
        for path in awaited:
            jobs.start(repo, "blame", head, path, missing[path])
        while time.monotonic() < give_up and not all(map(os.path.exists, awaited.values())):
            time.sleep(_POLL_SECONDS)
        entries.update((path, state.load(entry)) for path, entry in awaited.items())
    return {path: Blame(*entry) for path, entry in entries.items() if entry}
