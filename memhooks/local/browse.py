"""Looking memories up by id and by date."""

from __future__ import annotations

import time

from memhooks.local import traits
from memhooks.local.records import index as record_index

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.sources import Sources
    from memhooks_adapters.base import Memory, Request

_FOR_EVER = 32_503_680_000
_COMMITS_CONSIDERED = 300
_SHORTEST_HASH = 4
_JOURNALS_AT_START = 2
_ALL = 1 << 30


def by_id(sources: Sources, name: str) -> Memory | None:
    """A record by its id, path or title, or a commit by the start of its hash."""
    if sources.records and (record := sources.records.named(name)):
        return sources.records.memory(record)
    if sources.history and len(name) >= _SHORTEST_HASH and (commit := sources.history.find(name)):
        return sources.history.memory(commit)
    return None


def recent(sources: Sources, request: Request) -> list[Memory]:
    """The newest that say something: records first, since somebody chose to write them."""
    since, until = request.since or 0, request.until or _FOR_EVER
    if not request.unasked:
        return _listing(sources, request, since, until)
    if record_index.current_count(sources.repo, with_journals=True) is None and not sources.delay:
        sources.open_records()
    found: dict[str, Memory] = {}
    if records := sources.records:
        journals = records.newest(day(since), _JOURNALS_AT_START, journals=True)
        for record in journals + records.newest(day(since), request.limit, journals=False):
            if not (memory := records.memory(record)).status:
                found.setdefault(memory.text, memory)
    if history := sources.history:
        for commit, marks in history.between(since, until, _COMMITS_CONSIDERED):
            if marks & (traits.TELLING | traits.COSMETIC | traits.BOT) == traits.TELLING and len(found) < request.limit:
                memory = history.memory(commit)
                found.setdefault(memory.text, memory)
    return [*found.values()]


def _listing(sources: Sources, request: Request, since: float, until: float) -> list[Memory]:
    """Everything in the dates and paths, newest first, for somebody who searches with filters alone."""
    from memhooks.local.records.search import is_about

    found: list[Memory] = []
    if records := sources.records:
        dated = map(records.memory, records.between(day(since), day(until), _ALL if request.paths else request.limit))
        found += [memory for memory in dated if not request.paths or is_about(memory, request.paths)]
    if history := sources.history:
        touching = {commit for path in request.paths for commit in history.touching(path, _ALL)}
        commits = [commit for commit, _ in history.between(since, until, _ALL if request.paths else request.limit)]
        found += map(history.memory, [c for c in commits if not request.paths or c in touching][: request.limit])
    return sorted(found, key=lambda memory: memory.date or "", reverse=True)


def around(sources: Sources, centre: Memory, count: int) -> list[Memory]:
    """Up to `count` memories on each side of one, oldest first. A record counts as written at the end of its day."""
    history, records = sources.history, sources.records
    timed: dict[str, tuple[str, int, int, Memory]] = {}
    if history:
        own = history.find(centre.id) if centre.type == "commit" else None
        moment = history.time_of(own) if own else _end_of(centre.date or "")
        near = history.between(moment, moment, _COMMITS_CONSIDERED) + history.between(0, moment - 1, count)
        for commit, _ in near + history.between(moment + 1, _FOR_EVER, count, oldest_first=True):
            memory = history.memory(commit)
            timed[memory.id] = (memory.date or "", history.time_of(commit), commit, memory)
    if records and (date := centre.date):
        own = None if centre.type == "commit" else records.named(centre.id)
        for record in records.near(date, own or 0, count + 1):
            memory = records.memory(record)
            timed[memory.id] = (memory.date or "", _FOR_EVER, record, memory)
    timed.setdefault(centre.id, (centre.date or "", _FOR_EVER, 0, centre))
    ordered = sorted(timed, key=lambda name: timed[name][:3])
    at = ordered.index(centre.id)
    return [timed[name][3] for name in ordered[max(at - count, 0) : at + count + 1]]


def day(seconds: float) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def _end_of(date: str) -> int:
    import calendar

    try:
        return calendar.timegm(time.strptime(date, "%Y-%m-%d")) + 86_399
    except ValueError:
        return _FOR_EVER
