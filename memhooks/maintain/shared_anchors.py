"""The anchors in hook files. Only a real change imports the splicer, and at the cap that is rare."""

from __future__ import annotations

import os
import time

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.words import unique
from memhooks.maintain.eligibility import eligible
from memhooks.routing.chain import chain, summary

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Sequence

    from memhooks.core.repo import Repo
    from memhooks.hookfile.document import Document

_CAP = 12
_CLEAR_LEAD = 2
_SETTLING_SECONDS = 0.015
_HALF_LIFE = 50
_COMMITS = 6 * _HALF_LIFE


def follow(
    repo: Repo, edited: Iterable[str], gone: dict[str, str | None], name_now: Callable[[str], str | None]
) -> None:
    """Offer each edited file to its nearest hook file, and let anchors move and go with their files."""
    dropped: dict[str, list[str]] = {}
    arrived = list(edited)
    for source in _sources_around(repo, gone):
        dropped[source] = [path for path in summary(repo, source)["anchors"] if name_now(path) != path]
        arrived += eligible(repo, [*filter(None, map(name_now, dropped[source]))])
    update(repo, dropped, arrived)


def update(repo: Repo, dropped: dict[str, list[str]], arrived: Iterable[str]) -> None:
    """Take anchors out of the named hook files, and offer paths to their nearest. One refusal stops no other file."""
    offered: dict[str, list[str]] = {}
    for path in arrived:
        for source in chain(repo, path)[-1:]:
            offered.setdefault(source, []).append(path)
    refusals = []
    for source in {**offered, **dropped}:
        try:
            _update_file(repo, source, dropped.get(source, []), offered.get(source, []))
        except MemHooksError as error:
            refusals.append(str(error))
    if refusals:
        raise MemHooksError("; ".join(refusals))


def _update_file(repo: Repo, source: str, dropped: Collection[str], offered: Sequence[str]) -> None:
    known = summary(repo, source)
    if known["is_broken"] and offered:
        raise MemHooksError(f"{source}:{known['warnings'][-1]}")
    if _chosen(repo, known["anchors"], dropped, offered) == set(known["anchors"]):
        return
    from memhooks.hookfile.anchor_block import with_anchors
    from memhooks.maintain.writer import rewrite

    def change(document: Document) -> Document:
        return with_anchors(document, _chosen(repo, document.file.anchors, dropped, offered))

    if rewrite(repo, source, change):
        # While the parser is loaded, cache the file, or the next hook would import it again. It must be settled first.
        time.sleep(_SETTLING_SECONDS)
        summary(repo, source)


def _chosen(repo: Repo, present: Iterable[str], dropped: Collection[str], offered: Sequence[str]) -> set[str]:
    """Below the cap every path gets in. At the cap it replaces the weakest, and only on a clear lead."""
    anchors = {path for path in present if path not in dropped}
    newcomers = [path for path in unique(offered) if path not in anchors]
    if not newcomers or len(anchors) + len(newcomers) <= _CAP:
        return anchors.union(newcomers)

    activity = _activity(repo)
    for path in sorted(newcomers, key=lambda path: -activity.get(path, 0)):
        weakest_first = sorted(anchors, key=lambda anchor: (activity.get(anchor, 0), anchor))
        # A merge keeps the anchors of both sides, so there can be more than one too many.
        leaving = weakest_first[: max(len(anchors) + 1 - _CAP, 0)]
        if not leaving or activity.get(path, 0) >= activity.get(leaving[-1], 0) + _CLEAR_LEAD:
            anchors = anchors.difference(leaving) | {path}
    return anchors


def _sources_around(repo: Repo, gone: dict[str, str | None]) -> list[str]:
    """The hook files above what is gone, and those that moved along inside a directory."""
    sources = [source for path in gone for source in chain(repo, path)]
    for folder in filter(None, gone.values()):
        if os.path.isdir(repo.absolute(folder)):
            from memhooks.routing.tree import hook_files

            sources += hook_files(repo, folder)
    return unique(sources)


def _activity(repo: Repo) -> dict[str, float]:
    """Each file's commits, where one counts half as much for every 50 after it. Every clone agrees."""
    if not (head := repo.head()):
        return {}
    known = state.load(repo.worktree_state("activity"))
    if not known or known[0] != head:
        known = (head, _from_log(repo))
        state.save(repo.worktree_state("activity"), known)
    found: dict[str, float] = known[1]
    return found


def _from_log(repo: Repo) -> dict[str, float]:
    from memhooks.routing.tree import recent_changes

    try:
        commits = recent_changes(repo, _COMMITS)
    except MemHooksError:  # a clone without trees
        return {}
    found: dict[str, float] = {}
    for age, changed in reversed([*enumerate(commits)]):
        for path, status in changed.items():
            found[path] = 0 if status == "D" else found.get(path, 0) + 0.5 ** (age / _HALF_LIFE)
    return found
