"""Following some lines back through git. `git log -L` loses them at a move, and blame stops at their last edit."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from memhooks.core import git
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.guard import diffs
from memhooks.guard.ancestry import Ancestor, Removals, Side, ancestors
from memhooks.guard.diffs import FileDiff
from memhooks.guard.hunks import Hunk
from memhooks.local.commits import graph

if TYPE_CHECKING:
    from collections.abc import Generator

UNCOMMITTED = ""
MOST_STEPS = 100
_PATCH = ("--unified=0", "--relative")


@dataclass
class Step:
    """What one commit did to the lines."""

    path: str
    removed: list[bytes] = field(default_factory=list)
    added: list[bytes] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # the files that it moved some from, which may be their own
    renamed_from: str = ""
    reformats: bool = False


class Trail:
    """`reverted` gives the commits that a commit reverts. `steps` are by hash, roughly newest first."""

    def __init__(self, repo: Repo, reverted: Callable[[str], Iterable[str]]) -> None:
        self.steps: dict[str, Step] = {}
        self.is_cut = False
        self._repo = repo
        self._reverted = reverted
        self._leads: dict[tuple[str, str], set[int]] = defaultdict(set)  # lines yet to follow, by commit and path

    def follow(self, head: str, path: str, text: list[bytes], lines: set[int]) -> None:
        """From the working file, whose lines are `text`."""
        if git.run(self._repo, "ls-files", "--", git.literal(path)):
            hunks = self._hunks(head, UNCOMMITTED, path)
        else:
            hunks = [Hunk(1, 1, [b"+" + line for line in text])]
        self._leads[head, path] |= self._cross(UNCOMMITTED, path, hunks, lines, head)
        while self._leads and not self.is_cut:
            start = next(iter(self._leads))
            if lines := self._leads.pop(start):
                self._walk(*start, lines)

    def _walk(self, start: str, path: str, lines: set[int]) -> None:
        """Down one path's history, for as long as any of the lines stay in it."""
        options = ("--topo-order", "--parents", "--patch", "--no-renames", "--format=%x00%H %P", *_PATCH)
        env = graph.environment(self._repo)
        log = git.records(self._repo, "log", *options, start, "--", git.literal(path), separator=b"\n\0", env=env)
        waiting: dict[str, set[int]] = defaultdict(set)
        with closing(cast("Generator[bytes]", log)):
            for count, record in enumerate(log):
                header, _, patch = record.lstrip(b"\0").partition(b"\n")
                sha, *parents = header.decode().split()
                if not (here := waiting.pop(sha, None) if count else lines):
                    continue
                if len(parents) > 1:
                    passed = self._cross_merge(sha, parents, path, here)
                else:
                    hunks = [hunk for file in diffs.parse(patch) for hunk in file.hunks]
                    restored = self._leads.pop((f"{sha}^", path), set())  # by a revert; they rejoin their neighbours
                    passed = dict.fromkeys(parents, self._cross(sha, path, hunks, here) | restored)
                for parent in filter(passed.get, passed):
                    waiting[parent] |= passed[parent]
                self.is_cut = len(self.steps) >= MOST_STEPS and bool(waiting or self._leads)
                if self.is_cut or not waiting:
                    return

    def _cross_merge(self, sha: str, parents: list[str], path: str, lines: set[int]) -> dict[str, set[int]]:
        """A line goes to each side that has it. One that no side has is the merge's own work."""
        hunks = {parent: self._hunks(parent, sha, path) for parent in parents}
        kept = {parent: _untouched(hunks[parent], lines) for parent in parents}
        passed = {parent: set(kept[parent].values()) for parent in parents}
        if lines := lines.difference(*kept.values()):
            passed[parents[0]] |= self._cross(sha, path, hunks[parents[0]], lines)
        return passed

    def _cross(self, sha: str, path: str, hunks: list[Hunk], lines: set[int], parent: str = "") -> set[int]:
        """Note what this commit did to the lines. Returns where they were in this path; others become leads."""
        step, before = Step(path), set(_untouched(hunks, lines).values())
        if not any(_places(hunk, lines) or _cuts_between(hunk, lines) for hunk in hunks):
            return before
        parents = [parent] if parent else self._parents(sha)
        parent = "".join(parents[:1])
        for side in parents if len(parents) > 1 else ():  # one side of a merge may know the file by another name
            if name := self._old_name(side, sha, path):
                theirs = _untouched(self._hunks(side, sha, name, path), lines)
                self._leads[side, name].update(theirs.values())
                lines = lines - theirs.keys()
        if parent and len(hunks) == 1 and not before and (hunks[0].old_start, hunks[0].marked(b"-")) == (1, []):
            step.renamed_from = self._old_name(parent, sha, path)
        if step.renamed_from:
            hunks = self._hunks(parent, sha, step.renamed_from, path)
            before = set(_untouched(hunks, lines).values())
        old_path = step.renamed_from or path
        elsewhere = _Elsewhere(self, sha, parent)
        for hunk in hunks:
            step.removed += hunk.marked(b"-") if _cuts_between(hunk, lines) else ()
            if not (places := _places(hunk, lines)):
                continue
            old, new = Side(old_path, hunk, b"-"), Side(path, hunk, b"+")
            replaced: dict[int, bytes] = {}
            for at, (commit, ancestor) in elsewhere.ancestors(old, new, places).items():
                if (commit, ancestor.path) == (parent, old_path):
                    before.update(ancestor.lines)
                elif ancestor.lines:
                    self._leads[commit, ancestor.path].update(ancestor.lines)
                if commit != parent or not ancestor.is_same:
                    step.added.append(new.lines[at])
                    replaced |= ancestor.lines if commit == parent else {}
                if ancestor.is_moved and ancestor.path not in step.sources:
                    step.sources.append(ancestor.path)
                step.reformats |= ancestor.is_same and not ancestor.is_moved
            step.removed += replaced.values()
        if step.renamed_from or step.sources or step.reformats or b"".join(step.added + step.removed).strip():
            self.steps.setdefault(sha, step)
        if step.renamed_from:
            self._leads[parent, old_path] |= before
        return set() if step.renamed_from else before

    def removals(self, parent: str, sha: str) -> Removals:
        try:
            return Removals(self._diff(parent, sha))
        except git.GitError:
            raise
        except MemHooksError:  # too large to search
            return Removals([])

    def restorations(self, sha: str) -> list[tuple[str, Removals]]:
        """What the commits that this one reverts took out, each with the commit that still had it."""
        return [(f"{one}^", self.removals(f"{one}^", one)) for one in self._reverted(sha) if self._parents(one)]

    def _parents(self, sha: str) -> list[str]:
        return git.text(self._repo, "rev-parse", f"{sha}^@").split()

    def _diff(self, parent: str, sha: str, *paths: str) -> list[FileDiff]:
        sides = filter(None, (parent, sha))
        return diffs.parse(git.run(self._repo, "diff", "-M", *_PATCH, *sides, "--", *map(git.literal, paths)))

    def _hunks(self, parent: str, sha: str, *paths: str) -> list[Hunk]:
        return [hunk for file in self._diff(parent, sha, *paths) if file.path == paths[-1] for hunk in file.hunks]

    def _old_name(self, parent: str, sha: str, path: str) -> str:
        options = ("-M", "--relative", "--name-status", "--diff-filter=R", "-z")
        fields = git.text(self._repo, "diff", *options, *filter(None, (parent, sha)), "--").split("\0")
        return dict(zip(fields[2::3], fields[1::3], strict=False)).get(path, "")


class _Elsewhere:
    """Where one commit's lines may come from. Its whole diff is read only if their own hunks cannot tell."""

    def __init__(self, trail: Trail, sha: str, parent: str) -> None:
        self._trail, self._sha, self._parent = trail, sha, parent
        self._pools: list[tuple[str, Removals]] | None = None

    def ancestors(self, old: Side, new: Side, places: list[int]) -> dict[int, tuple[str, Ancestor]]:
        """Each with the commit that has it."""
        own = ancestors(old, new, places)
        found = {at: (self._parent, own.get(at, Ancestor())) for at in places}
        if not self._parent or all(ancestor.is_same for _, ancestor in found.values()):
            return found
        if self._pools is None:
            self._pools = [(self._parent, self._trail.removals(self._parent, self._sha))]
            self._pools += self._trail.restorations(self._sha)
        for commit, removals in self._pools:
            is_revert = commit != self._parent
            known: dict[Side, dict[int, Ancestor]] = {}
            for at in places:
                for source in removals.source_of(new, at, old, is_revert=is_revert):
                    known[source] = known[source] if source in known else ancestors(source, new, places)
                    best, other = found[at][1], known[source].get(at)
                    is_better = other and (not best.lines or (other.is_same > best.is_same and not is_revert))
                    if other and is_better:
                        other.is_moved = not is_revert
                        found[at] = (commit, other)
        return found


def _places(hunk: Hunk, lines: set[int]) -> list[int]:
    """Which of the lines that a hunk adds are among `lines`."""
    return [at for at in range(len(hunk.marked(b"+"))) if hunk.new_start + at in lines]


def _cuts_between(hunk: Hunk, lines: set[int]) -> bool:
    return {hunk.new_start - 1, hunk.new_start} <= lines and not hunk.marked(b"+")


def _untouched(hunks: list[Hunk], lines: set[int]) -> dict[int, int]:
    """The old number of each line that no hunk adds."""
    numbers, shift, ahead = {}, 0, hunks[::-1]
    end = 0
    for line in sorted(lines):
        while ahead and ahead[-1].new_start <= line:
            hunk = ahead.pop()
            end = hunk.new_start + len(hunk.marked(b"+"))
            shift = hunk.old_start + len(hunk.marked(b"-")) - end
        if line >= end:
            numbers[line] = line + shift
    return numbers
