"""The commits that answer a question: a hook file's cue, or a person's search."""

from __future__ import annotations

from math import log

from memhooks.local import database, relevance, traits
from memhooks.local.matching import Names, best

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.commits.history import History
    from memhooks.local.matching import Query, WordIndex
    from memhooks_adapters.base import Memory, Request

_CONSIDERED = 100
_COMMITS_OF_PLACE = 2000
_ALL = 1 << 30
# A cue's further answers must match about as well as its first.
_SHARE_OF_BEST = 0.7


def commits_answering(history: History, index: WordIndex, query: Query, request: Request) -> list[Memory]:
    """For a cue, paths, entities and tags only reorder the answers. For a search, paths and dates filter."""
    is_search = request.kind == "search"
    masses, in_title = query.masses(index), query.masses(index, in_title=True)
    local = {c for path in request.paths for c in history.touching(path, _ALL if is_search else _COMMITS_OF_PLACE)}
    if is_search and request.paths:
        masses = {commit: mass for commit, mass in masses.items() if commit in local}
    hinted = [local, Names(request.entities, index).by_row, Names(request.tags, index).by_row]
    listed = database.id_list(filter(history.reaches, best(masses, _ALL if is_search else _CONSIDERED)))
    rows = history.db.execute(
        f"SELECT id, traits, length, fingerprint FROM commits WHERE id IN {listed} AND time BETWEEN ? AND ?",
        (request.since or 0, request.until or float("inf")),
    )
    scores: dict[int, float] = {}
    fingerprints = {}
    for commit, marks, length, fingerprint in rows:
        mass = relevance.discounted(masses[commit], length)
        if request.unasked and not marks & traits.TELLING:
            continue
        if is_search or relevance.answers(query, mass, len(query.terms_in(index, commit))):
            hints = sum(commit in named for named in hinted) + bool(marks & traits.REASON) / 2
            hints -= bool(marks & (traits.COSMETIC | traits.BOT)) + log(1 + length / 1000) / 2
            score = 0.7 * query.coverage(mass, 0.3) + 0.15 * in_title.get(commit, 0) / query.mass + 0.05 * hints
            scores[commit], fingerprints[commit] = min(max(score, 0.01), 1), fingerprint
    floor = 0 if is_search else _SHARE_OF_BEST * max(scores.values(), default=0)
    chosen: dict[int, int] = {}
    for commit in best(scores, _ALL):
        if len(chosen) < request.limit and scores[commit] >= floor:
            chosen.setdefault(fingerprints[commit], commit)
    return [history.memory(commit, round(scores[commit], 3)) for commit in chosen.values()]
