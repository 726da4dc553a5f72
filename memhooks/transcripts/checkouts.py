"""Which folders are this project's: its work trees and clones, including some that are gone."""

import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from memhooks.core.config import project_ids
from memhooks.core.redact import private_spans, strip_private
from memhooks.core.repo import Repo, find_repo
from memhooks.local.conversations.validity import text_of

_TREES_BESIDE = re.compile(r"(.+?)[._-]+worktrees")  # as `shop.worktrees`, beside `shop`


class Checkouts:
    def __init__(self, repo: Repo, former: Iterable[str] = ()) -> None:
        """`former` are folders that the project is known to have been in."""
        self._repo = repo
        self._names = set(project_ids(repo))
        links = Path(repo.common_dir).glob("worktrees/*/gitdir") if repo.common_dir else ()
        listed = (link.parent / link.read_text("utf-8", "replace").strip() / os.pardir / repo.prefix for link in links)
        moved = (name for name in self._names if os.path.isabs(name) and not os.path.exists(name))
        self._former = {os.path.realpath(folder) for folder in (*former, *map(str, listed), *moved)}
        self.root_of = functools.cache(self._root_of)
        self.relative = functools.cache(self._relative)
        self._sides = functools.cache(self._private_and_public)

    def holds_private(self, name: str, lines: Iterable[str]) -> bool:
        """Whether this work tree's file has any of the lines in a `<private>` span, and nowhere else."""
        private, public = self._sides(name)
        return bool(private) and any(line in private and line not in public for line in lines)

    def _root_of(self, folder: str) -> str | None:
        """The root of this project's checkout that holds the folder, if one does."""
        if not os.path.isabs(folder) or "\0" in folder or not folder.isprintable():
            return None
        place = Path(os.path.realpath(folder))
        for above in (place, *place.parents):
            if str(above) in self._former:
                return str(above)
            if os.path.exists(above):
                break
            if self._holds_work_trees(above.parent):
                return str(above)  # a removed one
        found = find_repo(str(place))
        if found.prefix == self._repo.prefix and not self._names.isdisjoint(project_ids(found)):
            return found.root
        return next((str(above) for above in place.parents if str(above) in self._former and not found.git_dir), None)

    def _holds_work_trees(self, folder: Path) -> bool:
        """Whether it is where agents and editors put this project's: in a checkout, or beside one and named for it."""
        if beside := _TREES_BESIDE.fullmatch(folder.name):
            checkout = str(folder.parent / beside[1])
            return self.root_of(checkout) == checkout and not os.path.lexists(folder / ".git")
        return folder.name in ("worktrees", ".worktrees") and bool(self.root_of(str(folder)))

    def _relative(self, path: str) -> str:
        """A file's name from the root of its checkout; empty if it is in none."""
        root = self.root_of(os.path.dirname(path)) if path.isprintable() else None
        return (Repo(root).relative(path) or "") if root else ""

    def _private_and_public(self, name: str) -> tuple[str, str]:
        text = text_of(self._repo, name)
        private = "\n".join(text[start:end] for start, end in private_spans(text))
        return private, private and strip_private(text)
