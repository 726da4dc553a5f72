"""Running `git blame` and caching the result."""

from __future__ import annotations

import os
import zlib

from memhooks.core import git, jobs, state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes
from memhooks.core.locks import Lock
from memhooks.local.commits import graph
from memhooks.local.commits.line_map import MAX_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TypeAlias

    from memhooks.core.repo import Repo

    Entry: TypeAlias = tuple[list[str], list[int], list[str], bytes]

_TIMEOUT_SECONDS = 60
_IGNORE_FILE = ".git-blame-ignore-revs"


def blame_all(repo: Repo, head: str, cache_files: Mapping[str, str]) -> dict[str, Entry]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        entries = pool.map(lambda path: _blame_one(repo, head, path, cache_files[path]), cache_files)
        return dict(zip(cache_files, entries, strict=True))


def blame_job(repo: Repo, *arguments: str) -> None:
    with Lock(jobs.lock_path(repo, "blame", *arguments), wait=0.1):
        _blame_one(repo, *arguments)


def _blame_one(repo: Repo, head: str, path: str, cache_file: str) -> Entry:
    """A file that cannot be blamed (binary, gone, or without its blobs) is cached as having no lines."""
    entry = _parse(_porcelain(repo, head, path), repo.prefix)
    state.save(cache_file, entry)
    return entry


def _porcelain(repo: Repo, head: str, path: str) -> bytes:
    try:
        if b"\0" in read_bytes(repo.absolute(path), MAX_FILE_BYTES)[:8000]:
            return b""
    except MemHooksError:
        return b""
    except OSError:  # deleted, or outside a sparse checkout: HEAD still has it
        pass
    # The file that `blame.ignoreRevsFile` names may be missing, which git takes as fatal.
    command = ["blame", "--porcelain", "-w"]
    attempts: list[list[str]] = [[]]
    if os.path.isfile(repo.absolute(_IGNORE_FILE)) and repo.relative(repo.absolute(_IGNORE_FILE)):
        attempts.insert(0, [f"--ignore-revs-file={repo.absolute(_IGNORE_FILE)}"])
    env = graph.environment(repo)
    for options in attempts:
        try:
            return git.run(repo, *command, *options, head, "--", path, env=env, timeout=_TIMEOUT_SECONDS)
        except git.GitError:
            env = {}
    return b""


def _parse(porcelain: bytes, prefix: str) -> Entry:
    hashes: dict[bytes, int] = {}
    names: dict[str, None] = {}
    owners, lines = [], []
    expects_header = True
    for line in porcelain.split(b"\n")[:-1]:
        if expects_header:
            owners.append(hashes.setdefault(line.partition(b" ")[0], len(hashes)))
        expects_header = line.startswith(b"\t")
        if expects_header:
            lines.append(line.strip())
        elif line.startswith(b"filename "):
            names[line[9:].decode("utf-8", "surrogateescape").removeprefix(prefix)] = None
    return [sha.decode() for sha in hashes], owners, [*names], zlib.compress(b"\n".join(lines), 1)
