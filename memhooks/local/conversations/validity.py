"""Whether the lines that an excerpt wrote still stand, and if not, what git says became of them."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_utf8
from memhooks.core.quoting import token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memhooks.core.repo import Repo

_MAX_FILE_BYTES = 2 << 20
_STANDING_SHARE = 0.3
_DAY = 86_400


def text_of(repo: Repo, path: str) -> str:
    """A file of the work tree; empty if it cannot be read."""
    try:
        file = repo.absolute(path)
        return read_utf8(file, _MAX_FILE_BYTES) if repo.relative(file) else ""
    except (OSError, ValueError, MemHooksError):
        return ""


def status_of(repo: Repo, written: Mapping[str, Sequence[str]], time: int, cache: str, seconds: float | None) -> str:
    """Empty while the lines stand. `cache` is a folder, and `seconds` how long git may take."""
    gone, count = [], 0
    for path, lines in written.items():
        text = text_of(repo, path)
        missing = [line for line in lines if line not in text]
        bare = _bare(text) if len(missing) > len(lines) * (1 - _STANDING_SHARE) else ""
        gone += [(path, line) for line in missing if _bare(line) not in bare]
        count += len(lines)
    if len(gone) <= count * (1 - _STANDING_SHARE):
        return ""
    path, line = gone[0]
    if not (head := repo.head()):
        return f"its lines are no longer in {token(path)}"
    entry = os.path.join(cache, "fates", state.digest(f"{repo.root} {path} {line}"))
    known = state.load(entry)
    if not known or known[0] != head:
        try:
            known = (head, _fate(repo, path, line, time, seconds))
        except MemHooksError:
            return f"its lines are no longer in {token(path)}"
        state.save(entry, known)
    return str(known[1])


def last_committed(repo: Repo, path: str, spans: Sequence[tuple[int, int]]) -> float:
    """When the newest of these lines was committed: now if one is not yet, and never if git cannot tell."""
    from memhooks.core import git

    try:
        blame = git.text(repo, "blame", "--porcelain", *(f"-L{start},{end}" for start, end in spans), "--", path)
    except MemHooksError:
        return float("inf")
    return max(int(line.split()[1]) for line in blame.split("\n") if line.startswith("committer-time "))


def _fate(repo: Repo, path: str, line: str, time: int, seconds: float | None) -> str:
    from memhooks.core import git

    line = line.replace("\0", "")
    is_gone = not os.path.lexists(repo.absolute(path))
    if is_gone and git.text(repo, "grep", "-FIl", "-e", line, ok=(0, 1), timeout=seconds):  # it was only renamed
        return ""
    since = f"--since={max(time - _DAY, _DAY)} +0000"
    options = ("--format=%H %B", "-z", "--no-textconv", since, f"-S{line}")
    changes = git.text(repo, "log", *options, "HEAD", "--", git.literal(path), timeout=seconds).split("\0")[:-1]
    if not changes:
        return "its lines never landed on this branch"
    if len(changes) == 1:  # the commit that brought them
        return f"its lines are no longer in {token(path)}"
    commit, _, message = changes[0].partition(" ")
    is_revert = message.lower().startswith("revert") or "This reverts commit" in message
    return f"its lines were {'reverted' if is_revert else 'rewritten'} by {commit[:8]}"


def _bare(text: str) -> str:
    return "".join(text.split()).replace("'", '"').rstrip(",;")
