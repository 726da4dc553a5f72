"""Files that have been moved but not yet committed."""

from __future__ import annotations

from memhooks.core import git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

_TIMEOUT_SECONDS = 0.5


def staged_renames(repo: Repo) -> dict[str, str]:
    """Each moved file's name at HEAD, by its new name; none if git cannot say quickly."""
    options = ("--cached", "--relative", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    try:
        fields = git.text(repo, "diff-index", *options, "HEAD", "--", timeout=_TIMEOUT_SECONDS).split("\0")
    except git.GitError:
        return {}
    return dict(zip(fields[2::3], fields[1::3], strict=True))
