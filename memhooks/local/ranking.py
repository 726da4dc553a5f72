"""Turning evidence into a ranking: a weighted sum of signals. `benchmarks/fit_ranking.py` fits the weights."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.signals import Evidence

# Each signal's weight when only the files are known, and when the lines are too.
FITTED = {
    "words": (1.0, 1.0),
    "most words": (1.2, 0.7),
    "words in subject": (1.6, 1.4),
    "targets touched": (0.6, 0.5),
    "latest in file": (0.7, 0.1),
    "latest in sibling": (0.7, 0.9),
    "quiet file": (1.1, 0.1),
    "wrote the words": (0.9, 0.3),
    "near the words": (2.1, 0.5),
    "wrote the lines": (1.5, 1.5),
    "beside the lines": (0.9, 0.9),
    "near the lines": (1.5, 1.5),
    "cited by the lines": (1.5, 1.9),
    "names the lines": (0.9, 0.9),
    "length": (0.2, 0.2),
    "age": (-0.44, -0.47),
    "merge": (-1.8, -1.8),
    "bulk": (0.0, 0.0),
    "telling": (0.5, 0.4),
    "reason": (0.1, 0.15),
    "cosmetic": (-1.0, -0.9),
    "bot": (-0.6, -0.5),
    "cited": (0.9, 0.6),
}
# Public histories have no hook files to fit these on.
_CHOSEN = {"anchor": (1.5, 0.5), "entity": (1.2, 1.0), "tag": (0.5, 0.4)}


def scores(evidence: Evidence, narrowness: float) -> dict[int, float]:
    """Log-odds, up to a constant. `narrowness` runs from 0 (whole files) to 1 (a few lines)."""
    totals = dict.fromkeys(evidence.rows, 0.0)
    for name, (for_files, for_lines) in (FITTED | _CHOSEN).items():
        weight = for_files + narrowness * (for_lines - for_files)
        for commit, strength in evidence.signals.get(name, {}).items():
            if commit in totals:
                totals[commit] += weight * strength
    return totals
