"""The notes that bear on a request: by the lines and files that it names, and by its words."""

from __future__ import annotations

from memhooks.core import prompts
from memhooks.core.quoting import token
from memhooks.local import database
from memhooks.local.matching import Query, best, discounted
from memhooks.local.reviews.index import DESCRIPTION
from memhooks.local.reviews.threads import distance, places_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memhooks.core.questions import Candidate
    from memhooks.local.matching import WordIndex
    from memhooks.local.reviews.places import Place
    from memhooks.local.reviews.shelf import Shelf
    from memhooks_adapters.base import Request

_MOST_PATHS = 8
_HOOK_THREADS = 300
_MOST_BY_WORDS = 200
_REACH_LINES = 10
_NARROW_LINES = 30


class Search:
    def __init__(self, shelf: Shelf, index: WordIndex, others: list[WordIndex], request: Request) -> None:
        self._shelf = shelf
        self._index = index
        self._request = request
        self._query = Query(prompts.subject_terms(request.query), [index, *others])
        self._masses = self._query.masses(index)
        self._in_title = self._query.masses(index, in_title=True)
        self._in_paths = shelf.within(request.paths)
        self._places: dict[int, tuple[str, Place]] = {}
        for path, spans in [*request.paths.items()][:_MOST_PATHS] if request.kind == "task" else ():
            found = places_in(shelf, path, spans, _HOOK_THREADS if request.unasked else -1)
            self._places.update((note, (path, place)) for note, place in found.items())

    def candidates(self) -> Iterator[Candidate]:
        """Best first."""
        request, query = self._request, self._query
        if request.kind == "search":
            notes = {note for note in self._masses if note in self._in_paths or not request.paths}
        else:
            notes = {*best(self._masses, _MOST_BY_WORDS), *(self._in_paths & self._masses.keys()), *self._places}
            notes |= self._in_paths if request.kind == "task" else set()
        listed = (
            f"SELECT id, worth, size, kind FROM notes WHERE id IN {database.id_list(notes)} AND time BETWEEN ? AND ?"
        )
        masses, scores, rivals = {}, {}, 0
        for note, worth, size, kind in self._shelf.db.execute(listed, database.time_span(request)):
            rivals += bool(worth) and (note in self._places or (note in self._in_paths and kind == DESCRIPTION))
            masses[note] = discounted(self._masses.get(note, 0), size)
            scores[note] = self._score(note, worth, masses[note])
        identifiers = prompts.identifiers(request.query)
        for note in best(scores, len(scores)):
            candidate = self._shelf.candidate(note, round(scores[note], 3), self._why(note))
            candidate.evidence |= query.evidence(self._index, note, masses[note], self._in_title.get(note, 0))
            candidate.evidence["backed"] = not identifiers.isdisjoint(query.terms_in(self._index, note))
            candidate.evidence["placed"] = note in self._in_paths or note in self._places
            candidate.evidence["rivals"] = rivals
            if note in self._places:
                path, place = self._places[note]
                candidate.evidence |= {"on the lines": self._closeness(note), "stands": place.stands}
                candidate.evidence["in view"] = not (request.paths[path] and distance(place, request.paths[path]))
                candidate.memory.paths = (path,)
            yield candidate

    def _closeness(self, note: int) -> float:
        """1 on the very lines, and less beside them or somewhere in a long stretch."""
        path, place = self._places[note]
        closeness = 0.0
        for start, end in self._request.paths[path]:
            if (away := distance(place, [(start, end)])) <= _REACH_LINES:
                closeness = max(closeness, min(_NARROW_LINES / (end - start + 1), 1) / (1 + away / 2))
        return closeness

    def _score(self, note: int, worth: float, mass: float) -> float:
        """On the scale of commits, whose best is about 0.9: a thread on the very lines comes before them."""
        share = self._query.coverage(mass + self._in_title.get(note, 0) / 4, 0.6)
        score = share * (0.55 + 0.15 * worth) + (note in self._in_paths) * (0.05 + 0.1 * worth)
        if note in self._places:
            path, place = self._places[note]
            closeness, spans = self._closeness(note), self._request.paths[path]
            is_exact = place.stands and any(start <= place.last <= end for start, end in spans)
            on_lines = closeness * (0.95 if is_exact else 0.85 if place.stands else 0.7) * (1 if worth else 0.8)
            score = max(score + 0.1 * place.stands, on_lines + 0.03 * worth + 0.02 * share)
        return score if worth or not self._request.unasked else score / 10

    def _why(self, note: int) -> str:
        if note not in self._places:
            return ""
        path, place = self._places[note]
        return review_of(path, place)


def review_of(path: str, place: Place) -> str:
    """A thread's `why`."""
    lines = f"{place.first}-{place.last}" if place.first < place.last else place.last
    return f"review of {token(path)}:{lines}" + ("" if place.stands else ", which has changed since")
