"""The evidence that ties each commit to a task: its words, its files, and the lines that it wrote.

A weighted sum of these signals ranks the commits. `benchmarks/fit_ranking.py` fits the weights.
"""

from __future__ import annotations

from collections import Counter
from math import log, sqrt

from memhooks.core.quoting import token
from memhooks.local import database
from memhooks.local.commits import code_words
from memhooks.local.commits.functions import Functions, are_imports
from memhooks.local.commits.history import BOT, COSMETIC, REASON, TELLING
from memhooks.local.matching import best

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.event import Span
    from memhooks.local.commits.history import History
    from memhooks.local.matching import Query, WordIndex

FILE_COMMITS = 300
SIBLING_COMMITS = 30
_LINE_NAME_COMMITS = 15
_WORD_COMMITS, _WORD_BUMPS = 80, 3
_CONTEXT_LINES = 3
_REACH_LINES = 100
_DAY = 86_400

# Each signal's weight when only the files are known, and when the lines are too.
FITTED = {
    "words": (0.93, 0.87),
    "most words": (1.05, 0.83),
    "words in subject": (2.28, 1.95),
    "targets touched": (0.61, 0.41),
    "latest in file": (0.88, 0.0),
    "latest in sibling": (0.86, 0.98),
    "quiet file": (0.64, 0.0),
    "wrote the words": (0.9, 0.27),
    "near the words": (2.32, 0.36),
    "wrote the lines": (0.0, 1.22),
    "beside the lines": (0.0, 1.8),
    "near the lines": (0.0, 0.95),
    "cited by the lines": (0.0, 1.37),
    "names the lines": (0.0, 0.59),
    "length": (0.13, 0.09),
    "age": (-0.38, -0.43),
    "merge": (-1.93, -2.08),
    "bulk": (-0.33, -0.36),
    "telling": (0.23, 0.27),
    "cosmetic": (-1.17, -1.13),
    "bot": (-0.65, -0.57),
    "cited": (0.9, 0.77),
}
# Public histories have no hook files to fit these on, and being cited says nothing of whether a message explains.
_CHOSEN = {"anchor": (1.5, 0.5), "entity": (1.2, 1.0), "tag": (0.5, 0.4), "reason": (0.15, 0.1)}


class Signals:
    """`signals[name][commit]` is a strength, mostly 0 to 1; `reasons[commit]` is the best of them in words."""

    def __init__(self, history: History, targets: int) -> None:
        self.signals: dict[str, dict[int, float]] = {}
        self.reasons: dict[int, tuple[float, str]] = {}
        self.placed: set[int] = set()  # the commits that touched a target
        self.rows: dict[int, tuple[int, int, int]] = {}  # traits, length and fingerprint
        self.best_function = 0.0  # the most weight of the prompt's words in one function of a target
        self.import_spans = 0.0  # the share of the target spans that only import
        self._history = history
        self._speakers: set[int] = set()  # the merges that speak for a branch
        self._targets = max(targets, 1)

    def add_file_history(self, path: str, commits: Sequence[int]) -> None:
        """`commits` touched the path, newest first."""
        share = self.signals.setdefault("targets touched", {})
        for commit in commits:
            share[commit] = share.get(commit, 0) + 1 / self._targets
        scale = log(FILE_COMMITS + 1)
        self._raise("latest in file", {commit: 1 - log(at) / scale for at, commit in enumerate(commits, 1)})
        self._raise("quiet file", dict.fromkeys(commits, 1 / sqrt(len(commits) + 5)))
        self._explain(commits, 1, f"history of {token(path)}")

    def add_sibling(self, path: str, commits: Sequence[int]) -> None:
        """`path` differs from a target only in its ending, as a header does from its source."""
        scale = log(SIBLING_COMMITS + 1)
        self._raise("latest in sibling", {commit: 1 - log(at) / scale for at, commit in enumerate(commits, 1)})
        self._explain(commits, 0.4, f"history of {token(path)}")

    def add_line_names(self, masses: dict[int, float]) -> None:
        """`masses` weighs, for each commit, the identifiers in the target lines that its message holds."""
        self._raise("names the lines", {commit: min(mass, 1.5) for commit, mass in masses.items()})
        self._explain(best(masses, _LINE_NAME_COMMITS), 0.35, "an identifier in the target lines")

    def add_anchor(self, path: str, commits: Sequence[int]) -> None:
        self._raise("anchor", {commit: 1 / sqrt(at) for at, commit in enumerate(commits, 1)})
        self._explain(commits, 0.5, f"history of {token(path)}, edited lately")

    def add_lines(self, label: str, owners: Sequence[int], spans: Sequence[Span]) -> None:
        """`owners` has each line's commit, or 0. The middle of a span counts most."""
        for start, end in spans:
            first, stop = core_of(start, end)
            core = owners[first:stop]
            distance = dict.fromkeys(core, 0)
            for side in (owners[max(first - _REACH_LINES, 0) : first][::-1], owners[stop : stop + _REACH_LINES]):
                for away, commit in enumerate(side, 1):
                    if away < distance.get(commit, _REACH_LINES + 1):
                        distance[commit] = away
            self._raise("wrote the lines", _shares(core))
            self._raise("beside the lines", {commit: 1 / (1 + away / 5) for commit, away in distance.items()})
            scale = log(_REACH_LINES + 5)
            self._raise("near the lines", {commit: 1 - log(1 + away) / scale for commit, away in distance.items()})
            self.placed.update(distance)
            self._explain([*distance], 2, f"blame near {label}")
            self._explain(owners[start - 1 : end], 3, f"blame of {label}")
            self._raise("cited by the lines", dict.fromkeys(self._cited_by(owners[start - 1 : end]), 1.0))

    def add_code_words(self, path: str, owners: Sequence[int], hits: code_words.Hits) -> None:
        """Credit the commits that wrote the part of the file that the prompt speaks of."""
        named, warmth = code_words.credit(owners, hits)
        self._raise("wrote the words", named)
        self._raise("near the words", warmth)
        self.placed.update(warmth)
        self._explain([*named], 1.5, f"blame of the lines of {token(path)} that the prompt speaks of")
        self._explain([*warmth], 0.9, f"blame of {token(path)}")

    def add_functions(
        self, owners: Sequence[int], lines: Sequence[bytes], hits: code_words.Hits, spans: Sequence[Span]
    ) -> None:
        """For the gate: how much of the prompt one function holds, and who wrote those around the target lines."""
        functions = Functions(lines)
        masses = code_words.by_function(functions, hits)
        self.best_function = max([self.best_function, *masses.values()])
        for first, stop in (core_of(*span) for span in spans):
            if are_imports(lines[max(first - 1, 0) : stop + 1]):
                self.import_spans += 1 / len(spans)
            else:
                shares = _shares(owners[functions.lines_of(functions.around(first))])
                self._raise("wrote the function", {commit: sqrt(share) for commit, share in shares.items()})

    def add_names(self, signal: str, by_commit: dict[int, str]) -> None:
        """Commits that name an entity or a tag of the route."""
        self._raise(signal, dict.fromkeys(by_commit, 1.0))
        for commit in sorted(by_commit, reverse=True)[:_WORD_COMMITS]:
            self._explain([commit], 0.2, f"{signal} {token(by_commit[commit])}")

    def add_merges(self) -> None:
        """A merge that says why is tied to the task as its branch's commits are."""
        for commit, merge in self._history.merges_of(self.reasons).items():
            self._speakers.add(merge)
            for name, strengths in self.signals.items():
                if commit in strengths:
                    self._raise(name, {merge: strengths[commit]})
            if commit in self.placed:
                self.placed.add(merge)
            rank, reason = self.reasons[commit]
            self._explain([merge], rank, f"{reason}, by way of its branch")

    def add_message_words(self, query: Query, index: WordIndex) -> None:
        """Call this after the others: it adds the best matches, and scores every commit gathered so far."""
        anywhere, in_title = query.masses(index), query.masses(index, in_title=True)
        both = anywhere | {commit: anywhere[commit] + mass / 2 for commit, mass in in_title.items()}
        bumps = {commit: both.pop(commit) for commit in both.keys() & self._history.bumps()}
        self._explain(best(both, _WORD_COMMITS) + best(bumps, _WORD_BUMPS), 0.3, "words of the prompt")
        masses = {commit: anywhere[commit] for commit in self.reasons if commit in anywhere}
        most = max(masses.values(), default=1)
        self.signals["words"] = masses
        self.signals["most words"] = {commit: (mass / most) ** 2 for commit, mass in masses.items()}
        self.signals["words in subject"] = {commit: in_title.get(commit, 0) / query.mass for commit in masses}

    def add_commits_own(self) -> None:
        """Call this last: what each commit is like, whatever the task. Those out of reach are dropped."""
        history = self._history
        listed = database.id_list(filter(history.reaches, self.reasons))
        # Files are -1 where a shallow history stops: git blames that commit for everything older.
        query = f"SELECT id, max(? - time, 0), files, traits, length, fingerprint FROM commits WHERE id IN {listed}"
        rows = history.db.execute(query, (history.time_of(history.newest_id),)).fetchall()
        rows = [row for row in rows if row[2] >= 0 or row[0] not in self.placed]
        self.rows = {row[0]: row[3:] for row in rows}
        self.signals["age"] = {row[0]: log(1 + row[1] / (30 * _DAY)) for row in rows}
        self.signals["length"] = {row[0]: log(1 + (row[4] if row[4] < 1500 else 1500) / 100) for row in rows}
        self.signals["merge"] = {row[0]: 1.0 for row in rows if not row[2] and row[0] not in self._speakers}
        self.signals["breadth"] = {row[0]: log(row[2]) if row[2] > 1 else 0.0 for row in rows}
        self.signals["bulk"] = {row[0]: log(row[2] / 20) for row in rows if row[2] > 20}
        for name, trait in (("telling", TELLING), ("reason", REASON), ("cosmetic", COSMETIC)):
            self.signals[name] = {row[0]: 1.0 for row in rows if row[3] & trait}
        self.signals["bot"] = {row[0]: 1.0 for row in rows if row[3] & BOT}
        links = history.db.execute(f"SELECT earlier, later FROM links WHERE earlier IN {listed}")
        self.signals["cited"] = {earlier: 1.0 for earlier, later in links if history.reaches(later)}

    def odds(self, narrowness: float) -> dict[int, float]:
        """Log-odds, up to a constant. `narrowness` runs from 0 (whole files) to 1 (a few lines)."""
        totals = dict.fromkeys(self.rows, 0.0)
        for name, (for_files, for_lines) in (FITTED | _CHOSEN).items():
            # A signal that only lines give has no weight for files, and counts in full however wide the lines are.
            weight = for_files + narrowness * (for_lines - for_files) if for_files else for_lines
            for commit, strength in self.signals.get(name, {}).items():
                if commit in totals:
                    totals[commit] += weight * strength
        return totals

    def _cited_by(self, commits: Sequence[int]) -> list[int]:
        query = f"SELECT earlier FROM links WHERE later IN {database.id_list(set(commits))}"
        cited = [earlier for (earlier,) in self._history.db.execute(query)]
        self.placed.update(cited)
        self._explain(cited, 1.2, "cited by the commit that wrote these lines")
        return cited

    def _raise(self, signal: str, strengths: dict[int, float]) -> None:
        known = self.signals.setdefault(signal, {})
        known.update({commit: value for commit, value in strengths.items() if value > known.get(commit, 0)})

    def _explain(self, commits: Sequence[int], rank: float, reason: str) -> None:
        entry, reasons = (rank, reason), self.reasons
        reasons.update({commit: entry for commit in commits if commit not in reasons or reasons[commit][0] < rank})


def _shares(owners: Sequence[int]) -> dict[int, float]:
    return {commit: lines / len(owners) for commit, lines in Counter(owners).items()}


def core_of(start: int, end: int) -> tuple[int, int]:
    """The slice of a span's lines without its ends, which may be mere context."""
    margin = min(_CONTEXT_LINES, (end - start) // 2)
    return start - 1 + margin, end - margin
