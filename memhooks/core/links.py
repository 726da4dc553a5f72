"""The one check before a write in a work tree: no symbolic link that came with a clone may lead it elsewhere."""

from __future__ import annotations

import os

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import HOOK_FILE, Repo, find_repo

_MAX_LINKS = 40


def refuse_way_out(repo: Repo, path: str, *, follow_own: bool = False, fix: str = "remove it") -> None:
    """Raises if any part of the path is a link in the work tree that leads out of it, or into `.git`.

    With `follow_own`, a link that the user made, say to their dotfiles, passes.
    """
    if not repo.git_dir and repo.relative(os.path.expanduser("~")) is not None:
        return  # no project, only the user's home
    for link in _links_on(path):
        is_in_tree = repo.relative(os.path.dirname(link)) is not None
        if is_in_tree and repo.relative(link) is None and not (follow_own and _is_own(link)):
            kind = "a committed link" if follow_own and repo.git_dir else "a symbolic link"
            raise MemHooksError(f"{link}: {kind} leads out of the project, to {os.path.realpath(link)}; {fix}")


def repos_around(path: str) -> list[Repo]:
    """The projects whose links lie on a path that the user gave, wherever they stand."""
    holders = (find_repo(os.path.dirname(link)) for link in _links_on(path))
    here = find_repo(os.curdir).root
    return [repo for repo in holders if repo.git_dir or repo.root == here or os.path.exists(repo.absolute(HOOK_FILE))]


def _links_on(path: str) -> list[str]:
    """The links that the system would follow to reach the path, each where it really lies."""
    links: list[str] = []
    pending = [os.path.join(os.getcwd(), path) if not os.path.isabs(path) else path]
    while pending and len(links) < _MAX_LINKS:
        folder, name = os.path.split(step := pending.pop())
        if folder != step:
            pending.append(folder)
        if name and os.path.islink(step) and (link := os.path.join(os.path.realpath(folder), name)) not in links:
            links.append(link)
            pending.append(os.path.join(os.path.dirname(link), os.readlink(link)))
    if pending:
        raise MemHooksError(f"{path}: too many symbolic links")
    return links


def _is_own(link: str) -> bool:
    """Without git, as in an unpacked archive, nothing shows who made it."""
    from memhooks.core import git

    holder = find_repo(os.path.dirname(link))  # which may be a submodule
    name = os.path.relpath(link, holder.root).replace(os.sep, "/")
    return bool(holder.git_dir) and not git.text(holder, "ls-files", "-z", "--", f":(icase,literal){name}")
