"""Which precedents a change repeats."""

from __future__ import annotations

import marshal

from memhooks.guard import dossier
from memhooks.guard.dossier import REVERTED, UNDONE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping, Sequence

    from memhooks.core.event import Span
    from memhooks.core.repo import Repo
    from memhooks.guard.dossier import Dossier, Precedent
    from memhooks.guard.hunks import Hunk
    from memhooks.guard.past import Past

# The share of a precedent that must be made again, and the share of the hunks that do it which it must explain.
# Ordinary work rewrites a fix's lines every day, so only a change that does little else undoes one.
_COVERED = {REVERTED: 0.6, UNDONE: 0.85}
_EXPLAINED = {REVERTED: 0.25, UNDONE: 0.7}
# With fewer runs than this, as when one name replaces another, the new names must be the same too.
_FEW_RUNS = 6
# Of a commit to several files, this share must be made again. Of a reverted one, this many runs will also do.
_OF_COMMIT = 0.5
_MANY_RUNS = 60
_MOST_FILES = 8


class Repeat:
    """A change at `span` of `path` runs against the memory `id`: a commit, or an excerpt of a conversation."""

    def __init__(
        self, kind: str, id: str, path: str, span: Span, date: str | None, reason: str, status: str = ""
    ) -> None:
        self.kind = kind
        self.id = id
        self.path = path
        self.span = span
        self.date = date or "an unknown day"
        self.reason = reason
        self.status = status


class Comparison:
    """Changes to the files of one commit, held against its past. Only a likeness or a cold cache opens the index.

    Paths are as the change leaves them. `renames` has the commit's own path for those that differ.
    """

    def __init__(
        self, repo: Repo, commit: str, hunks_of: Callable[[str, Dossier], list[Hunk]], deadline: float | None = None
    ) -> None:
        self.repo, self._commit, self.hunks_of, self._deadline = repo, commit, hunks_of, deadline
        self.renames: Mapping[str, str] = {}
        self._past: Past | None = None
        self._dossiers: dict[str, Dossier | None] = {}
        self._likenesses: dict[str, list[tuple[Precedent, list[Hunk]]]] = {}

    @property
    def past(self) -> Past:
        from memhooks.guard.past import Past

        self._past = self._past or Past(self.repo, self._commit, self._deadline)
        return self._past

    def dossier(self, path: str) -> Dossier | None:
        path = self.renames.get(path, path)
        if path not in self._dossiers:
            known = dossier.stored(self.repo, path)
            will_do = known and known.commit == self._commit and (known.is_whole or self._deadline is not None)
            self._dossiers[path] = known if will_do else self.past.dossier(path)
        return self._dossiers[path]

    def repeats(
        self, places: Mapping[str, Sequence[Span]], is_wanted: Callable[[str], bool] = lambda id: True
    ) -> list[Repeat]:
        """Those with a part in these places, reverts first. Their other parts may be in any file."""
        found: dict[str, Repeat] = {}
        for path, spans in places.items():
            for precedent, hunks in self._likenesses_in(path):
                kind, id = precedent[:2]
                hunks = [hunk for hunk in hunks if hunk.touches(spans)]
                if hunks and id not in found and is_wanted(id) and self._is_enough(path, precedent):
                    history = self.past.history
                    if history and (commit := history.find(id)):
                        memory = history.memory(commit)
                        found[id] = Repeat(kind, id, path, hunks[0].span(), memory.date, memory.text)
        return sorted(found.values(), key=lambda repeat: repeat.kind != REVERTED)

    def _is_enough(self, path: str, precedent: Precedent) -> bool:
        kind, _, commit, size, _ = precedent
        known = self.dossier(path)
        renamed = {old: new for new, old in self.renames.items()}
        renamed |= dict.fromkeys((known.path, *known.earlier, *known.moved.get(commit, ())) if known else (), path)
        shares: dict[str, float] = {}
        for name, share in self.past.shares(commit).items():
            now = renamed.get(name, name)
            shares[now] = shares.get(now, 0) + share
        if path not in shares:
            return False
        if kind == REVERTED and size >= _MANY_RUNS:
            return True
        repeated = 0.0
        for other in sorted(shares, key=lambda other: (other != path, -shares[other]))[:_MOST_FILES]:
            if any(alike[:3] == precedent[:3] for alike, _ in self._likenesses_in(other)):
                repeated += shares[other]
            if repeated >= _OF_COMMIT:
                return True
        return False

    def _likenesses_in(self, path: str) -> list[tuple[Precedent, list[Hunk]]]:
        if path not in self._likenesses:
            known = self.dossier(path)
            hunks = self.hunks_of(path, known) if known and known.precedents else []
            self._likenesses[path] = [*_likenesses(known, hunks)] if known and hunks else []
        return self._likenesses[path]


def _likenesses(known: Dossier, hunks: list[Hunk]) -> Iterator[tuple[Precedent, list[Hunk]]]:
    """Each precedent that these hunks make again, and the hunks that do it, with the most telling first."""
    from memhooks.guard.shapes import Shape

    shape = Shape(hunks, known.language())
    for precedent in known.precedents:
        kind, _, _, size, packed = precedent
        if shape.size < _COVERED[kind] * size:
            continue
        gained, lost, names = marshal.loads(packed)
        regained, relost = shape.gained.intersection(gained), shape.lost.intersection(lost)
        shared = regained | relost
        if len(shared) < _COVERED[kind] * size:
            continue
        # Taking out the same lines is not enough, if what comes in their place is something else.
        if len(regained) < len(gained) / 2 and len(gained) * 10 > len(lost):
            continue
        if len(gained) < _FEW_RUNS and not shape.names.issuperset(names):
            continue
        parts = sorted(zip(shape.parts, hunks, strict=True), key=lambda pair: -len(pair[0] & shared))
        parts = [(runs, hunk) for runs, hunk in parts if len(runs & shared) * 10 > len(parts[0][0] & shared)]
        done = set().union(*(runs for runs, _ in parts)) & (shape.gained | shape.lost)
        if len(shared) >= _EXPLAINED[kind] * len(done):
            yield precedent, [hunk for _, hunk in parts]
