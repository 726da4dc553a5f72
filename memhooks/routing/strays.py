"""Files that are named almost like a hook file, and are not read. Hooks never look for them."""

import os
import posixpath
from collections.abc import Iterable, Iterator

from memhooks.core.repo import HOOK_FILE, Repo
from memhooks.hookfile.problems import Problem
from memhooks.routing.loading import SPELLINGS, hook_file_in, read


def strays(repo: Repo, folders: Iterable[str]) -> Iterator[tuple[str, Problem]]:
    """Each such file in these root-relative directories, with why it is not read."""
    for folder in folders:
        in_use = hook_file_in(repo, folder)
        for source in _near_names(repo, folder):
            if in_use and _is_one_file(repo, source, in_use):
                continue
            if in_use:
                cause, fix = f"`{posixpath.basename(in_use)}` is read instead", "move its content there"
            elif any(problem.code == "unknown-key" for problem in read(repo, source).problems):
                continue  # a site's page about MemHooks, with keys such as `title`
            else:
                cause, fix = "its name is misspelt and it has no frontmatter of ours", f"rename it to `{HOOK_FILE}`"
            yield source, Problem("warning", 1, "file-name", f"this file is not read: {cause}", fix)


def _near_names(repo: Repo, folder: str) -> list[str]:
    sources = (posixpath.join(folder, name) for name in SPELLINGS if name != HOOK_FILE)
    return [source for source in sources if os.path.isfile(repo.absolute(source))]


def _is_one_file(repo: Repo, first: str, second: str) -> bool:
    """As where one is a link to the other, or the file system ignores letter case."""
    return os.path.exists(repo.absolute(second)) and os.path.samefile(repo.absolute(first), repo.absolute(second))
