"""A repository's hook files and recent changes. Hooks seldom come here: it costs as much as the tree is large."""

import os
from collections.abc import Iterator

from pathspec import GitIgnoreSpec

from memhooks.core import git
from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes
from memhooks.core.repo import Repo
from memhooks.routing.chain import SPELLINGS, hook_file_in

_MAX_IGNORE_BYTES = 1024 * 1024


def hook_files(repo: Repo, below: str = "") -> list[str]:
    """The root-relative hook files in a directory and under it, parents first, less those that git ignores."""
    return [source for folder in candidate_folders(repo, below) if (source := hook_file_in(repo, folder))]


def candidate_folders(repo: Repo, below: str = "") -> list[str]:
    """The directories that hold a file with one of a hook file's spellings, parents first."""
    folders = set(_folders_from_git(repo) if repo.git_dir else _folders_on_disk(repo, "", []))
    inside = [folder for folder in folders if f"{folder}/".startswith(f"{below}/" if below else "")]
    return sorted(inside, key=lambda folder: folder.split("/"))


def is_ignored(repo: Repo, name: str) -> bool:
    """Whether the `.gitignore` files from the root down leave out this file, judged without git."""
    rules: list[tuple[str, GitIgnoreSpec]] = []
    prefix = ""
    for folder in name.split("/")[:-1]:
        rules = [*_ignore_rules(repo, prefix), *rules]
        prefix += f"{folder}/"
        if _matches(prefix, rules):
            return True
    return _matches(name, [*_ignore_rules(repo, prefix), *rules])


def recent_changes(repo: Repo, commits: int, *pathspecs: str) -> list[dict[str, str]]:
    """For each of the last commits, newest first, git's status letter by path. Raises GitError."""
    options = ("-z", "--format=%x01", "--name-status", "--no-renames", "--no-merges", "--relative")
    log = git.text(repo, "log", f"--max-count={commits}", *options, "HEAD", "--", *pathspecs) if repo.head() else ""
    records = (record.lstrip("\n").split("\0") for record in log.split("\x01\0")[1:])
    return [dict(zip(fields[1::2], fields[::2], strict=False)) for fields in records]


def _folders_from_git(repo: Repo) -> Iterator[str]:
    patterns = [f":(glob)**/{name}" for name in SPELLINGS]
    try:
        listed = git.files(repo, *patterns)
    except git.GitError:
        return _folders_on_disk(repo, "", [])
    return (name.rpartition("/")[0] for name in listed)


def _folders_on_disk(repo: Repo, folder: str, rules: list[tuple[str, GitIgnoreSpec]]) -> Iterator[str]:
    """Walk as git would: by each `.gitignore`, and not into links or other repositories."""
    prefix = f"{folder}/" if folder else ""
    rules = [*_ignore_rules(repo, prefix), *rules]
    try:
        entries = list(os.scandir(repo.absolute(folder)))
    except OSError:
        return
    for entry in entries:
        name = prefix + entry.name
        if entry.name in SPELLINGS and not _matches(name, rules):
            yield folder
        elif _is_own_folder(entry) and not _matches(f"{name}/", rules):
            yield from _folders_on_disk(repo, name, rules)


def _is_own_folder(entry: os.DirEntry[str]) -> bool:
    is_git = entry.name == ".git" or os.path.lexists(os.path.join(entry.path, ".git"))
    return entry.is_dir(follow_symlinks=False) and not is_git


def _ignore_rules(repo: Repo, prefix: str) -> list[tuple[str, GitIgnoreSpec]]:
    path = repo.absolute(f"{prefix}.gitignore")
    try:
        lines = [] if os.path.islink(path) else decode(read_bytes(path, _MAX_IGNORE_BYTES)).split("\n")
        return [(prefix, GitIgnoreSpec.from_lines(lines))]
    except (OSError, ValueError, MemHooksError):
        return []


def _matches(name: str, rules: list[tuple[str, GitIgnoreSpec]]) -> bool:
    """The most local file with an opinion decides."""
    verdicts = (spec.check_file(name.removeprefix(prefix)).include for prefix, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
