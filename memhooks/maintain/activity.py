"""How much each file has been worked on lately. It comes from the history alone, so every clone agrees."""

from __future__ import annotations

from memhooks.core import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

_HALF_LIFE = 50
_COMMITS = 6 * _HALF_LIFE


def scores(repo: Repo) -> dict[str, float]:
    """Each file's commits, where one counts half as much for every 50 that came after it."""
    if not (head := repo.head()):
        return {}
    known = state.load(repo.worktree_state("activity"))
    if not known or known[0] != head:
        known = (head, _from_log(repo, head))
        state.save(repo.worktree_state("activity"), known)
    found: dict[str, float] = known[1]
    return found


def _from_log(repo: Repo, head: str) -> dict[str, float]:
    from memhooks.core import git

    options = ("-z", "--format=%x01", "--name-status", "--no-renames", "--no-merges", "--relative")
    try:
        log = git.text(repo, "log", f"--max-count={_COMMITS}", *options, head, "--")
    except git.GitError:  # a clone without trees
        return {}
    found: dict[str, float] = {}
    for age, commit in reversed([*enumerate(log.split("\x01\0")[1:])]):
        fields = commit.lstrip("\n").split("\0")
        for status, path in zip(fields[::2], fields[1::2], strict=False):
            found[path] = 0 if status == "D" else found.get(path, 0) + 0.5 ** (age / _HALF_LIFE)
    return found
