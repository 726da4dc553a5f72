"""Anchors whose files are gone, and where git saw those files go."""

import os
from dataclasses import dataclass

from memhooks.core import git
from memhooks.core.repo import Repo
from memhooks.maintain import shared_anchors, writer
from memhooks.maintain.eligibility import eligible
from memhooks.routing.validation import dead_anchors

_MAX_RENAMES = 5


@dataclass(frozen=True)
class DeadAnchor:
    path: str
    renamed_to: str | None


def prune(repo: Repo, source: str, *, dry_run: bool = False) -> list[DeadAnchor]:
    """Drop one hook file's dead anchors. A file that was only renamed is offered again under its new name."""
    paths = dead_anchors(repo, writer.read(repo, source).file.anchors)
    dead = [DeadAnchor(path, _name_now(repo, path)) for path in paths]
    if not dry_run:
        shared_anchors.update(repo, {source: paths}, [anchor.renamed_to for anchor in dead if anchor.renamed_to])
    return dead


def _name_now(repo: Repo, path: str) -> str | None:
    for _ in range(_MAX_RENAMES):
        try:
            path = _renamed(repo, path) if repo.head() else ""
        except git.GitError:  # a partial clone lacks the contents that tell a rename
            return None
        if not path or os.path.lexists(repo.absolute(path)):
            break
    return next(iter(eligible(repo, [path])), None) if path else None


def _renamed(repo: Repo, path: str) -> str:
    """The name that a staged rename, or else the commit that removed the path, gave it."""
    options = ("-z", "--name-status", "--find-renames", "--diff-filter=R", "--relative")
    renames = git.text(repo, "diff", "--cached", *options)
    if commit := git.text(repo, "rev-list", "--max-count=1", "HEAD", "--", git.literal(path)).strip():
        renames += git.text(repo, "diff-tree", "-r", "--no-commit-id", *options, commit)
    fields = renames.split("\0")
    return next((new for old, new in zip(fields[1::3], fields[2::3], strict=True) if old == path), "")
