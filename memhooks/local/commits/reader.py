"""Reading commits from git as rows for the index. Run as a module, it does so in a process of its own."""

import gc
import marshal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle
from typing import IO, Any

from memhooks.core import git
from memhooks.core.files import decode
from memhooks.core.repo import Repo
from memhooks.local.commits.messages import read_message
from memhooks.local.database import LAST_SECOND

# A commit's hash, time, parents, author, files, and the fields of its Message.
Commit = tuple[str, int, list[str], str, list[bytes], tuple[Any, ...]]

# Each batch is one git process and one transaction: memory stays flat, and a killed indexer loses little.
_BATCH = 3000
_READERS = 2
# With -z, a commit is an empty field, these five fields, and its file names; no field can hold a NUL.
_FORMAT = "--format=%x00%H%x00%ct%x00%P%x00%an%x00%B"


def batches(repo: Repo, newest_first: list[str]) -> Iterator[list[Commit]]:
    """The commits, oldest first. In a long history, other processes read ahead while the caller writes."""
    wanted = [newest_first[max(end - _BATCH, 0) : end] for end in range(len(newest_first), 0, -_BATCH)]
    if len(wanted) < _READERS:
        yield from (_read(repo, hashes) for hashes in wanted)
        return
    with ExitStack() as stack:
        readers = [stack.enter_context(_reader(repo, wanted[turn::_READERS])) for turn in range(_READERS)]
        for hashes, output in zip(wanted, cycle(readers)):
            try:
                commits = marshal.loads(output.read(int.from_bytes(output.read(8))))
            except EOFError:  # the reader failed; doing its work here names the cause
                commits = _read(repo, hashes)
            yield commits


@contextmanager
def _reader(repo: Repo, wanted: list[list[str]]) -> Iterator[IO[bytes]]:
    """Not multiprocessing, which would run the main script of a program that calls our API again."""
    command = [sys.executable, "-P", "-m", __name__, repo.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin and process.stdout
        with process.stdin:
            process.stdin.write(marshal.dumps(wanted))
        yield process.stdout


def _read(repo: Repo, hashes: list[str]) -> list[Commit]:
    fields = _log(repo, hashes).split(b"\0")
    commits: list[Commit] = []
    start = 1
    while start + 5 < len(fields):
        sha, seconds, parents, name, message = fields[start : start + 5]
        end = fields.index(b"", start + 5)
        files = fields[start + 5 : end]
        if files:
            files[0] = files[0].removeprefix(b"\n")
        when = min(int(seconds), LAST_SECOND) if seconds.isdigit() else 0
        author = _decode(name)
        read = tuple(read_message(_decode(message), author))
        commits.append((sha.decode(), when, parents.decode().split(), author, files, read))
        start = end + 1
    return commits[::-1]


def _log(repo: Repo, hashes: list[str]) -> bytes:
    command = ["log", "--no-walk=unsorted", "--stdin", "-z", _FORMAT]
    listed = "\n".join(hashes).encode()
    try:
        return git.run(repo, *command, "--name-only", "--no-renames", stdin=listed, env=git.SMALL_CACHES)
    except git.GitError:  # a clone without trees has messages but no file names
        return git.run(repo, *command, stdin=listed)


def _decode(data: bytes) -> str:
    """git gives UTF-8, except for a commit that was imported with no word of its encoding."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return decode(data)


if __name__ == "__main__":
    gc.disable()
    for batch in marshal.loads(sys.stdin.buffer.read()):
        data = marshal.dumps(_read(Repo(sys.argv[1]), batch))
        sys.stdout.buffer.write(len(data).to_bytes(8) + data)
        sys.stdout.buffer.flush()
