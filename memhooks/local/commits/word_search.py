"""The commits that hold a question's words: a hook file's cue, or a person's search."""

from __future__ import annotations

import marshal
from math import log

from memhooks.core import state
from memhooks.local import database
from memhooks.local.commits.history import BOT, COSMETIC, REASON, TELLING, evidence_of
from memhooks.local.matching import Names, best, discounted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import TypeAlias

    from memhooks.core.questions import Candidate
    from memhooks.local.commits.history import History
    from memhooks.local.matching import Query, WordIndex
    from memhooks.local.source import Sources
    from memhooks_adapters.base import Request

    Match: TypeAlias = tuple[int, str, float, Callable[[], dict[str, float]]]  # row, hash, score and evidence

_CONSIDERED, _CONSIDERED_WITH_EXCLUDES = 100, 1000
_COMMITS_OF_PLACE = 2000
_MAX_CUES_CACHED = 200
_FORMAT = 2


def matches(history: History, index: WordIndex, query: Query, request: Request) -> list[Match]:
    """Best first, one of each message. For a cue, paths, entities and tags only reorder; for a search, paths filter."""
    is_search = request.kind == "search"
    masses, in_title = query.masses(index), query.masses(index, in_title=True)
    local = history.touching_any(request.paths, database.ALL if is_search else _COMMITS_OF_PLACE)
    if is_search and request.paths:
        masses = {commit: mass for commit, mass in masses.items() if commit in local}
    hinted = [local, Names(request.entities, index).by_row, Names(request.tags, index).by_row]
    considered = database.ALL if is_search else _CONSIDERED_WITH_EXCLUDES if request.exclude else _CONSIDERED
    bumps = set() if is_search else masses.keys() & history.bumps()
    by_people = best({commit: masses[commit] for commit in masses.keys() - bumps}, considered) if bumps else []
    listed = database.id_list(filter(history.reaches, best(masses, considered) + by_people))
    rows = history.db.execute(
        f"SELECT id, sha, traits, length, fingerprint FROM commits WHERE id IN {listed} AND time BETWEEN ? AND ?",
        database.time_span(request),
    )
    scores, facts = {}, {}
    for commit, sha, marks, length, fingerprint in rows:
        hints = sum(commit in named for named in hinted) + bool(marks & REASON) / 2
        hints -= bool(marks & (COSMETIC | BOT)) + log(1 + length / 1000) / 2
        mass = discounted(masses[commit], length)
        score = 0.7 * query.coverage(mass, 0.3) + 0.15 * in_title.get(commit, 0) / query.mass + 0.05 * hints
        scores[commit], facts[commit] = min(max(score, 0.01), 1), (sha, marks, mass, fingerprint)

    def match(commit: int) -> Match:
        sha, marks, mass, _ = facts[commit]
        fit = {"fit": scores[commit]}
        return commit, sha, round(fit["fit"], 3), lambda: evidence_of(marks) | query.evidence(index, commit, mass) | fit

    ranked = best(scores, database.ALL)
    ranked.sort(key=lambda commit: (request.unasked and not facts[commit][1] & TELLING, commit in bumps))
    first_of_message = {facts[commit][3]: commit for commit in reversed(ranked)}
    return [match(commit) for commit in ranked if first_of_message[facts[commit][3]] == commit]


def cached_candidates(
    sources: Sources, head: str, history: History, request: Request, search: Callable[[], list[Match]]
) -> Iterator[Candidate]:
    """A cue's best matches are kept until HEAD moves: every conversation and subagent starts by asking the same."""
    path = sources.repo.worktree_state("cue-matches")
    version = (_FORMAT, head, [source.words.size for source in sources.all if source.words])
    stored = state.load(path)
    by_cue = stored[1] if stored and stored[0] == version and len(stored[1]) < _MAX_CUES_CACHED else {}
    key = (request.query, *request.paths, request.entities, request.tags, bool(request.exclude), request.unasked)
    found = None
    if key not in by_cue:
        found = search()
        first = {sha: (score, evidence()) for _, sha, score, evidence in found[: 2 * request.limit]}
        by_cue[key] = marshal.dumps((len(found), first))  # so that loading the file unpacks no other cue's
        state.save(path, (version, by_cue))
    total, first = marshal.loads(by_cue[key])
    rows = history.ids_of(first)
    yield from (
        history.candidate(rows[sha], score, evidence) for sha, (score, evidence) in first.items() if sha in rows
    )
    if total > len(first):
        yield from (
            history.candidate(row, score, weigh()) for row, _, score, weigh in (found or search())[len(first) :]
        )
