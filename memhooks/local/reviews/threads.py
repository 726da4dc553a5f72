"""The threads about some lines of a file, wherever those lines have moved."""

from __future__ import annotations

import marshal

from memhooks.local import database
from memhooks.local.reviews.places import ENOUGH_ELSEWHERE, ENOUGH_HERE, File, weight_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.event import Span
    from memhooks.local.reviews.places import Place
    from memhooks.local.reviews.shelf import Shelf

_MARGIN_LINES = 12
_MOST_LINES = 3000


def places_in(shelf: Shelf, path: str, spans: Sequence[Span], most: int = -1) -> dict[int, Place]:
    """By note, where the threads on this file are now, and those that came with code from another to near `spans`.

    Only the newest `most` are tried.
    """
    name, file = shelf.stored_name(path), File(shelf.repo.absolute(path))
    near = [mark for start, end in spans for mark in file.marks[max(start - _MARGIN_LINES, 0) : end + _MARGIN_LINES]]
    marks = database.id_list(mark for mark in (near or file.marks)[:_MOST_LINES] if weight_of(mark) >= ENOUGH_HERE)
    query = f"""SELECT id, path, line, length, marks FROM notes WHERE marks IS NOT NULL AND id IN (
        SELECT note FROM lines WHERE mark IN {marks} UNION SELECT note FROM paths WHERE name = ?) ORDER BY time DESC"""
    places: dict[int, Place] = {}
    origins: dict[str, File] = {}
    for note, origin, line, length, packed in shelf.db.execute(f"{query} LIMIT ?", (name, most)).fetchall():
        code = marshal.loads(packed)
        if origin == name:
            place = file.place_of(code, length, line, ENOUGH_HERE)
        else:
            if origin not in origins and not file.place_of(code, length, line, ENOUGH_HERE):
                continue
            if origin not in origins:
                origins[origin] = _file_named(shelf, origin)
            place = _moved(code, length, line, origins[origin], file)
        if place:
            places[note] = place
    return places


def distance(place: Place, spans: Sequence[Span]) -> int:
    """In lines; 0 if it is in one of the spans."""
    return min(max(start - place.last, place.first - end, 0) for start, end in spans)


def _file_named(shelf: Shelf, name: str) -> File:
    """A forge can give any path, so one that leads out of the project counts as gone."""
    repo = shelf.repo
    file = repo.absolute(name.removeprefix(repo.prefix))
    return File(file if name.startswith(repo.prefix) and repo.relative(file) else "")


def _moved(code: list[int], length: int, line: int, origin: File, file: File) -> Place | None:
    """Code that its own file still has was copied, not moved. Where that file is gone, less must match."""
    place = file.place_of(code, length, line, ENOUGH_ELSEWHERE if origin.marks else 2 * ENOUGH_HERE)
    old = place and origin.place_of(code, length, line, ENOUGH_HERE)
    return None if place and old and (old.stands, old.weight) >= (place.stands, place.weight) else place
