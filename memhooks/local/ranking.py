"""Turning evidence into a ranking: a weighted sum of signals. `benchmarks/fit_ranking.py` fits the weights."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.commits.signals import Evidence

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


def scores(evidence: Evidence, narrowness: float) -> dict[int, float]:
    """Log-odds, up to a constant. `narrowness` runs from 0 (whole files) to 1 (a few lines)."""
    totals = dict.fromkeys(evidence.rows, 0.0)
    for name, (for_files, for_lines) in (FITTED | _CHOSEN).items():
        # A signal that only lines give has no weight for files, and counts in full however wide the lines are.
        weight = for_files + narrowness * (for_lines - for_files) if for_files else for_lines
        for commit, strength in evidence.signals.get(name, {}).items():
            if commit in totals:
                totals[commit] += weight * strength
    return totals
