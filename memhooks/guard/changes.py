"""The change that `check` is given: the work tree's, the index's, a range's or a diff's."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from memhooks.core import git
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.files import read_bytes
from memhooks.core.repo import Repo
from memhooks.guard import diffs, renames
from memhooks.guard.diffs import FileDiff
from memhooks.guard.hunks import hunks_between
from memhooks.local.commits.line_map import MAX_FILE_BYTES

TRAILER = "Repeats"
_MEANT = re.compile(rf"(?im)^[ \t]*(?:{TRAILER}:(.*)|This reverts commit (\w+))")
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")
_MOST_FILES = 1000
_MOST_UNTRACKED = 100
_MOST_BASES = 20


@dataclass
class Change:
    base: str  # the commit whose history it is held against
    files: list[FileDiff]
    meant: list[str] = field(default_factory=list)  # commits that its messages say it runs against on purpose
    own: list[str] = field(default_factory=list)  # the commits that make it

    def __post_init__(self) -> None:
        if len(self.files) > _MOST_FILES:
            raise UsageError(f"the change has {len(self.files):,} files, over the limit of {_MOST_FILES:,}")
        self.files = _with_renames(self.files)


def uncommitted(repo: Repo, *, staged: bool) -> Change:
    """A merge or a revert that is under way is the user's own wish, so it is not held against them."""
    if not (head := repo.head()) or _state(repo, "MERGE_HEAD"):
        return Change(head or "", [])
    files = _diff(repo, "--cached", head) if staged else _diff(repo, head)
    if not staged:
        files += _untracked(repo, [file.path for file in files if file.is_gone])
    return Change(head, files, _state(repo, "REVERT_HEAD").split())


def of_range(repo: Repo, text: str) -> Change:
    """What B has done since it left A, whether written `A..B` or `A...B`."""
    first, dots, last = text.replace("...", "..").partition("..")
    if not dots:
        raise UsageError(f"{text} is not a range; write A..B, such as main..HEAD")
    base, tip = _commit(repo, first), _commit(repo, last)
    if not (fork := git.text(repo, "merge-base", base, tip, ok=(0, 1)).strip()):
        raise UsageError(f"the two ends of {text} share no commit{_shallow_hint(repo)}")
    log = git.text(repo, "log", "--format=%H%n%B%x00", f"{base}..{tip}", "--")
    own = [entry.split()[0] for entry in log.split("\0")[:-1]]
    return Change(base, _diff(repo, fork, tip), meant_by(log), own)


def of_diff(repo: Repo, diff: bytes) -> Change:
    """It is held against HEAD or, if it has been committed, against the last commit that it fits."""
    files = _parsed(diff)
    for file in files:
        file.old, file.path = file.old.removeprefix(repo.prefix), file.path.removeprefix(repo.prefix)
        if any(repo.relative(repo.absolute(path)) is None for path in (file.old, file.path)):
            raise UsageError(f"the diff names {file.path}, which is not in the work tree at {repo.root}")
    change = Change(repo.head() or "", files, meant_by(diff.decode("utf-8", "replace")))
    sample = [*{file.old: file for file in reversed(change.files)}.values()][-3:]
    if change.base and not _fits(repo, change.base, sample):
        paths = (git.literal(file.path) for file in sample)
        commits = git.text(repo, "rev-list", f"--max-count={_MOST_BASES}", change.base, "--", *paths).split()
        parents = (git.text(repo, "rev-parse", "-q", "--verify", f"{one}^", ok=(0, 1)).strip() for one in commits)
        if base := next((parent for parent in parents if parent and _fits(repo, parent, sample)), ""):
            change.own = git.text(repo, "rev-list", f"{base}..{change.base}", "--").split()
            change.base = base
    return change


def meant_by(messages: str) -> list[str]:
    """The commits that these messages name in our trailer, or revert."""
    return [sha for fields in _MEANT.findall(messages) for sha in _HASH.findall("".join(fields).lower())]


def _diff(repo: Repo, *arguments: str) -> list[FileDiff]:
    # During `git commit -a`, what will be committed is in an index of its own.
    index = os.environ.get("GIT_INDEX_FILE")
    env = {"GIT_INDEX_FILE": os.path.abspath(index)} if index else None
    diff = bytearray()
    for piece in git.records(repo, "diff", "-M", "--relative", *arguments, "--", separator=b"\n", env=env):
        diff += piece + b"\n"
        if len(diff) > diffs.MAX_BYTES:
            break
    return _parsed(bytes(diff))


def _parsed(diff: bytes) -> list[FileDiff]:
    try:
        return diffs.parse(diff)
    except MemHooksError as error:
        raise UsageError(str(error)) from None


def _with_renames(files: list[FileDiff]) -> list[FileDiff]:
    """A file that goes and a like one that comes are made one."""

    def text(file: FileDiff) -> bytes:
        return b"".join(line + b"\n" for hunk in file.hunks for line in hunk.marked(b"+-"))

    gone = {file.path: text(file) for file in files if file.is_gone}
    olds = renames.paired(gone, {file.path: text(file) for file in files if file.is_new}) if gone else {}
    kept = []
    for file in files:
        if file.is_new and file.path in olds:
            file.old = olds[file.path]
            file.hunks = hunks_between(gone[file.old], text(file))
        if file.hunks and not (file.is_gone and file.path in olds.values()):
            kept.append(file)
    return kept


def _untracked(repo: Repo, gone: list[str]) -> list[FileDiff]:
    """With room for the new name of each file that is gone, which would otherwise count as removed."""
    paths = git.text(repo, "ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    names = set(map(os.path.basename, gone))
    paths.sort(key=lambda path: os.path.basename(path) not in names)
    files = []
    for path in paths[: _MOST_UNTRACKED + len(gone)]:
        try:
            text = b"" if os.path.islink(repo.absolute(path)) else read_bytes(repo.absolute(path), MAX_FILE_BYTES)
        except (OSError, MemHooksError):
            continue
        if text and b"\0" not in text:
            files.append(FileDiff(diffs.NO_FILE, path))
            files[-1].hunks = hunks_between(b"", text)
    return files


def _fits(repo: Repo, commit: str, files: Iterable[FileDiff]) -> bool:
    for file in files:
        lines = git.run(repo, "cat-file", "blob", f"{commit}:./{file.old}", ok=(0, 128)).splitlines()
        text = b"\n%b\n" % b"\n".join(lines)
        for hunk in file.hunks:
            old, new = (b"\n%b\n" % b"\n".join(hunk.marked(marks)) for marks in (b" -", b" +"))
            if (old.strip() and old not in text) or (len(new) > len(old) and new in text):
                return False
    return True


def _commit(repo: Repo, name: str) -> str:
    asked = ("rev-parse", "-q", "--verify", f"{name or 'HEAD'}^{{commit}}")
    if name.startswith("-") or not (commit := git.text(repo, *asked, ok=(0, 1, 128)).strip()):
        raise UsageError(f"{name or 'HEAD'} is not a commit here{_shallow_hint(repo)}")
    return commit


def _shallow_hint(repo: Repo) -> str:
    is_shallow = os.path.exists(f"{repo.common_dir}/shallow")
    return "; this clone is shallow, so run `git fetch --unshallow`" if is_shallow else ""


def _state(repo: Repo, name: str) -> str:
    try:
        return read_bytes(f"{repo.git_dir}/{name}", 4096).decode("ascii", "replace")
    except OSError:
        return ""
