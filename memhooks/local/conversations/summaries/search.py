"""Summaries and observations as memories, and the verbatim turns that an observation's words lead to.

Only a search lists what a model wrote. A prompt or a cue brings the cited turns, and never the observation.
"""

from __future__ import annotations

from memhooks.core import prompts
from memhooks.core.questions import Candidate
from memhooks.core.quoting import inline, token
from memhooks.local import database
from memhooks.local.conversations.shelf import Facts, is_news, origin
from memhooks.local.matching import Query, WordIndex, best
from memhooks.local.source import HOOK_ROWS_PER_TERM
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence

    from memhooks.local.conversations.shelf import Shelf
    from memhooks_adapters.base import Request

_CONSIDERED = 4


class _Row:
    """A summary or an observation."""

    def __init__(self, shelf: Shelf, row: int) -> None:
        query = """SELECT name, parent, runtime, number, time, model, kind, title, paths, text, turns, verbatim, excerpt
            FROM summaries s JOIN conversations c ON c.id = conversation WHERE s.id = ?"""
        name, parent, runtime, number, time, model, kind, title, paths, text, *cited = shelf.db.execute(
            query, (row,)
        ).fetchone()
        self._shelf, self._name, self._cited = shelf, name, cited
        self._common = origin(runtime, time) | {"paths": paths.splitlines()}
        self.facts = Facts(name, parent, number, time, 0, len(text))
        self.memory = Memory(self.facts.id, text, **self._common, title=title, tags=[kind] if kind else ())
        self.memory.type = "observation" if kind else "summary"
        self.memory.status = f"model-written by {token(model)}" if model else ""

    def turns(self, request: Request) -> Memory | None:
        """Those that an observation cites."""
        name, verbatim, excerpt = self._cited
        if excerpt:
            return self._shelf.memory(excerpt, paths=request.paths)
        return Memory(f"{self._name}#{name}", verbatim, **self._common, title=inline(verbatim)) if name else None

    def is_within(self, request: Request) -> bool:
        since, until = database.time_span(request)
        places = request.paths if request.kind == "search" else ()
        is_placed = any(f"{path}/".startswith(f"{place}/") for path in self.memory.paths for place in places)
        return since <= self.facts.time <= until and (is_placed or not places) and is_news(self.facts, request)


def named(shelf: Shelf, conversation: int, number: str) -> Memory | None:
    query = "SELECT id FROM summaries WHERE conversation = ? AND number = ?"
    return next((_Row(shelf, row).memory for (row,) in shelf.db.execute(query, (conversation, number))), None)


def between(shelf: Shelf, request: Request) -> list[tuple[float, Memory]]:
    """Newest first."""
    from itertools import islice

    rows = (_Row(shelf, row) for (row,) in shelf.db.execute("SELECT id FROM summaries ORDER BY time DESC, id DESC"))
    return [*islice(((row.facts.time, row.memory) for row in rows if row.is_within(request)), request.limit)]


def beside(
    excerpts: Iterable[Candidate],
    shelf: Shelf,
    others: Sequence[WordIndex],
    request: Request,
    is_excluded: Callable[[Memory], bool],
) -> Iterable[Candidate]:
    """The excerpts that were found by themselves, with what observations find. `others` tell how rare a word is."""
    if not (found := [*_found(shelf, others, request, is_excluded)]):
        return excerpts
    if request.kind == "search":
        from heapq import merge

        return merge(excerpts, found, key=_rank)
    by_id = {candidate.memory.id: candidate for candidate in excerpts}
    for candidate in found:
        twin = by_id.setdefault(candidate.memory.id, candidate)
        twin.evidence = candidate.evidence | twin.evidence
        twin.memory.score = max(twin.memory.score or 0, candidate.memory.score or 0)
        if not (twin.evidence.get("in play") or twin.evidence.get("words matched", 0) > 1):
            twin.memory.why = candidate.memory.why
    return sorted(by_id.values(), key=_rank)


def _found(
    shelf: Shelf, others: Sequence[WordIndex], request: Request, is_excluded: Callable[[Memory], bool]
) -> Iterator[Candidate]:
    is_search = request.kind == "search"
    size, newest = shelf.db.execute("SELECT count(*), max(id) FROM summaries").fetchone()
    index = WordIndex(shelf.db, size, newest, most=HOOK_ROWS_PER_TERM if request.unasked else -1, table="observed")
    query = Query(prompts.subject_terms(request.query), [index, *others])
    masses = query.masses(index)
    if not is_search:
        observations = f"SELECT id FROM summaries WHERE kind IS NOT NULL AND id IN {database.id_list(masses)}"
        masses = {row: masses[row] for (row,) in shelf.db.execute(observations)}
    for number in best(masses, database.ALL if is_search else _CONSIDERED):
        if not (row := _Row(shelf, number)).is_within(request) or (not is_search and is_excluded(row.memory)):
            continue
        words = query.evidence(index, number, masses[number])
        share = words["share of prompt" if request.kind == "task" else "share of question"]
        evidence = {"observed": words["words"], "observed words": words["words matched"], "observed share": share}
        fit = share / 2 + min(2 * words["words"], 6) / 12
        score = round(0.8 + 0.08 * fit if request.kind == "task" else 0.35 + 0.55 * fit, 3)
        if turns := row.turns(request):
            turns.score, turns.why = score, f"cited by the model-written {token(row.memory.id)}"
            yield Candidate(turns, {"conversation": 1, **evidence})
        if is_search:
            row.memory.score = score
            yield Candidate(row.memory)


def _rank(candidate: Candidate) -> float:
    return -(candidate.memory.score or 0)
