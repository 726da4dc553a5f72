"""Finding a repository and reading its state from disk, without starting git."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.glance import once_in_a_hook

HOOK_FILE = "MEMHOOKS.md"
_MAX_SYMBOLIC_REFS = 5


class Repo:
    """One work tree. `git_dir` and `common_dir` are None outside git."""

    __slots__ = ("_state_dir", "common_dir", "git_dir", "prefix", "root")

    def __init__(self, root: str, git_dir: str | None = None, prefix: str = "") -> None:
        self.root = root
        self.prefix = prefix  # what git's own paths have in front of ours, where the root is below git's
        self.git_dir = git_dir
        self.common_dir = git_dir and os.path.normpath(os.path.join(git_dir, _first_line(git_dir, "commondir")))
        self._state_dir = ""

    def state(self, *parts: str) -> str:
        """A path in this user's disposable state, which all worktrees of a repository share."""
        self._state_dir = self._state_dir or self._own_state_dir()
        return os.path.join(self._state_dir, *parts)

    def _own_state_dir(self) -> str:
        """It holds personal text, so users never share it: all but the git directory's owner use their cache."""
        home = self.common_dir or self.root
        try:
            is_owner = state.is_mine(os.stat(home))
        except OSError:
            is_owner = True
        # Under `sudo -E`, root has the owner's cache.
        cached = os.path.join(state.user_dir("cache"), "repos", state.digest(home) + ("" if is_owner else "-guest"))
        if not (self.common_dir and is_owner and os.access(home, os.W_OK)):
            return cached
        folder = os.path.join(home, "memhooks")
        try:
            status = os.stat(folder)
        except OSError:
            return cached if os.path.lexists(folder) else folder
        if not (state.is_mine(status) and os.access(folder, os.W_OK)):
            return cached
        if state.is_private(status):
            return folder
        # An earlier version left it open, so it may hold other users' files. The cache shows that we have looked.
        is_usable = not os.path.isdir(cached) and not foreign_file(folder) and state.make_private(folder)
        return folder if is_usable else cached

    def worktree_state(self, *parts: str) -> str:
        """A path in the state of this work tree alone."""
        return self.state("worktrees", state.digest(self.root), *parts)

    def absolute(self, relative: str) -> str:
        """The path on disk of a root-relative name."""
        return os.path.normpath(os.path.join(self.root, relative))

    @once_in_a_hook
    def relative(self, path: str) -> str | None:
        """The root-relative name with `/`, after symlinks: "" for the root, None outside it or in `.git`."""
        try:
            real = os.path.realpath(path)
        except (OSError, ValueError):
            return None
        if not _contains(self.root, real):
            return None
        name = real[len(self.root) :].replace(os.sep, "/").lstrip("/")
        return None if ".git" in name.lower().split("/") else name

    @once_in_a_hook
    def head(self) -> str | None:
        """The commit checked out; None before the first commit and outside git."""
        if not (self.git_dir and self.common_dir):
            return None
        value = _first_line(self.git_dir, "HEAD")
        for _ in range(_MAX_SYMBOLIC_REFS):
            if not value.startswith("ref:"):
                break
            name = value[4:].strip()
            if name == "refs/heads/.invalid":  # how git marks a reftable, which only it can read
                return self._reftable_head(self.git_dir, self.common_dir)
            value = _first_line(self.common_dir, name) or _packed_ref(self.common_dir, name)
        return value if len(value) in (40, 64) and not value.strip("0123456789abcdef") else None

    def _reftable_head(self, git_dir: str, common_dir: str) -> str | None:
        tables = [state.stamp(os.path.join(folder, "reftable", "tables.list")) for folder in (git_dir, common_dir)]
        known = state.load(self.worktree_state("head"))
        if not known or known[0] != tables:
            from memhooks.core import git

            known = (tables, git.text(self, "rev-parse", "--quiet", "--verify", "HEAD", ok=(0, 1)).strip())
            state.save(self.worktree_state("head"), known)
        return known[1] or None


@once_in_a_hook
def find_repo(path: str) -> Repo:
    """The repository of a file or directory, which need not exist.

    The root is `MEMHOOKS_ROOT` if it holds the path, else the nearest git work tree, else the topmost directory
    with a hook file, else the path's own directory.
    """
    start = os.path.realpath(path)
    while not os.path.isdir(start) and start != os.path.dirname(start):
        start = os.path.dirname(start)
    chosen = os.environ.get("MEMHOOKS_ROOT")
    root = chosen if chosen and _contains(chosen := os.path.realpath(chosen), start) else None
    for folder in _upwards(root or start):
        if git_dir := _git_dir(folder):
            below = os.path.join(root or folder, "")[len(os.path.join(folder, "")) :]
            return _in_git(root or folder, git_dir, below.replace(os.sep, "/"))
        if not root and all(os.path.exists(os.path.join(folder, name)) for name in (".git", HOOK_FILE)):
            return Repo(folder)  # a copy of a repository, without what git needs
    if root:
        return Repo(root)
    with_hook_file = [folder for folder in _upwards(start) if os.path.isfile(os.path.join(folder, HOOK_FILE))]
    return Repo(with_hook_file[-1] if with_hook_file else start)


def foreign_file(folder: str) -> str | None:
    """A file or folder below this one that belongs to another user."""
    for parent, folders, files in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *files)):
            try:
                if not state.is_mine(os.lstat(path)):
                    return path
            except OSError:  # a draft that was just renamed
                pass
    return None


@once_in_a_hook
def _in_git(root: str, git_dir: str, prefix: str) -> Repo:
    """One object for all its paths, so that what it has found out is found out once."""
    return Repo(root, git_dir, prefix)


def _upwards(folder: str) -> list[str]:
    folders = [folder]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _contains(folder: str, path: str) -> bool:
    return os.path.normcase(path + os.sep).startswith(os.path.normcase(os.path.join(folder, "")))


def _git_dir(folder: str) -> str | None:
    marker = os.path.join(folder, ".git")
    if os.path.isfile(os.path.join(marker, "HEAD")):  # sandboxes leave empty `.git` folders about
        return marker
    pointer = _first_line(marker)
    if pointer.startswith("gitdir:"):
        target = os.path.realpath(os.path.join(folder, pointer[7:].strip()))
        return target if os.path.isdir(target) else None
    return None


def _first_line(*parts: str) -> str:
    path = os.path.join(*parts)
    try:
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        pass
    return ""


def _packed_ref(common_dir: str, name: str) -> str:
    try:
        with open(os.path.join(common_dir, "packed-refs"), "rb") as file:
            refs = file.read()
    except OSError:
        return ""
    end = refs.find(b" " + os.fsencode(name) + b"\n")
    return refs[refs.rfind(b"\n", 0, end) + 1 : end].decode("ascii", "replace") if end > 0 else ""
