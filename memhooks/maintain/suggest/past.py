"""The recent history of one directory tree, read from the local index."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache

from memhooks.core.repo import Repo
from memhooks.core.words import has_phrase, words
from memhooks.local.commits.history import BOT, COSMETIC, History
from memhooks.maintain.eligibility import is_ruled_out
from memhooks.maintain.suggest.topics import is_upkeep, subject_of

_COMMITS = 6000
_HALF_LIFE = 2000
_SWEEPING_FILES = 20
# These change along with the code, and are rarely what a change is about.
_SUPPORTING = re.compile(
    r"(?i)(?:^|/)(?:\.[^/]*|tests?|testing|testdata|__tests__|spec|docs?|examples?|vendor|third[_-]party|ci)(?:/|$)"
    r"|(?:^|/)(?:playgrounds?|fixtures|e2e)/"
    r"|(?:^|/)(?:test_[^/]*|[^/]*[._](?:test|spec)\.\w+|change(?:s|log)|release[_-]?notes|news|go\.mod|version)$"
    r"|\.(?:md|rst|adoc|cmake|m4|ac|am|mk)$|(?:^|/)(?:makefile[^/]*|cmakelists\.txt|meson[._]\w+(?:\.txt)?)$"
)


@dataclass(frozen=True)
class Commit:
    id: int
    time: int
    traits: int
    text: str
    body_length: int  # without trailers
    paths: frozenset[str]  # all that it touched in the tree
    code: frozenset[str]  # of those, what it is about and still exists; none if it sweeps or only tidies
    weight: float  # 1 for the newest

    @property
    def subject(self) -> str:
        return subject_of(self.text)


class Past:
    """`below` is the root-relative directory. Commits are by id, newest first."""

    def __init__(self, repo: Repo, history: History, below: str) -> None:
        self.repo = repo
        self.history = history
        self.below = below
        self.is_code = cache(self._is_code)
        self.commits = {commit.id: commit for commit in self._read()}
        self._work: dict[str, float] = defaultdict(float)
        for commit in self.commits.values():
            for place in {place for path in commit.code for place in (path, *folders_of(path))}:
                self._work[place] += commit.weight

    def links(self, *, reverts: bool) -> dict[int, list[Commit]]:
        """For each commit, the later ones here that revert it, or else that only cite it."""
        found = defaultdict(list)
        for earlier, later in self.history.links(reverts=reverts):
            if later in self.commits:
                found[earlier].append(self.commits[later])
        return found

    def work_on(self, place: str) -> float:
        """The weight of the commits to the code of a file or directory."""
        return self._work[place]

    def _read(self) -> Iterable[Commit]:
        history = self.history
        if self.below:
            ids = history.touching(self.below, _COMMITS)
        else:
            ids = [id for id in range(history.newest_id, 0, -1) if history.reaches(id)][:_COMMITS]
        inside = posixpath.join(self.repo.prefix + self.below, "")
        for age, (id, time, marks, text, length, files, names) in enumerate(history.details(ids)):
            paths = frozenset(name.removeprefix(self.repo.prefix) for name in names if name.startswith(inside))
            is_routine = files > _SWEEPING_FILES or marks & (COSMETIC | BOT)
            code = frozenset(() if is_routine or is_upkeep(subject_of(text)) else filter(self.is_code, paths))
            body_length = length - len(text.partition("\n")[0])
            yield Commit(id, time, marks, text, body_length, paths, code, 0.5 ** (age / _HALF_LIFE))

    def _is_code(self, path: str) -> bool:
        if _SUPPORTING.search(path.removeprefix(self.below)) or is_ruled_out(path):
            return False
        return self.repo.relative(self.repo.absolute(path)) == path and os.path.isfile(self.repo.absolute(path))


def folders_of(path: str) -> list[str]:
    """The directories above a path, from the root ("") down."""
    parts = path.split("/")
    return ["/".join(parts[:count]) for count in range(len(parts))]


def stem_of(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def main_files(commits: Iterable[Commit]) -> list[str]:
    """The files that at least half of the commits changed, the most changed first."""
    commits = list(commits)
    counts = Counter(path for commit in commits for path in sorted(commit.code))
    return [path for path, count in counts.most_common() if 2 * count >= len(commits)]


def named_by(subject: str, paths: Collection[str]) -> list[str]:
    """The paths that a subject names, as in "parser: fix quoting"; all of them if it names none."""
    named = [path for path in paths if has_phrase(words(subject), words(stem_of(path)))]
    return sorted(named or paths)


def home_of(paths: Iterable[str]) -> str:
    """The deepest directory that holds most of the paths."""
    paths = list(paths)
    counts = Counter(folder for path in paths for folder in folders_of(path))
    return max((folder for folder, count in counts.items() if 2 * count > len(paths)), key=len)
