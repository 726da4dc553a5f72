"""The last week of hooks, added up."""

from dataclasses import dataclass
from datetime import date, timedelta
from statistics import median_low

from memhooks.core.quoting import BYTES_PER_TOKEN
from memhooks.core.repo import Repo
from memhooks.recall.mutes import Mutes, is_part_of
from memhooks.store import usage

_OFTEN = 3  # conversations


@dataclass(frozen=True)
class MemoryUse:
    ref: str
    times: int
    conversations: int
    opened: bool
    cited: bool
    muted: bool
    unused: bool  # it keeps coming, is no rule or warning, and was neither opened nor cited


@dataclass(frozen=True)
class Week:
    days: int
    hooks: int
    replies: int
    tokens: int
    milliseconds: int
    median_milliseconds: int
    out_of_budget: int  # conversations
    memories: list[MemoryUse]  # the most frequent first


@dataclass
class Day:
    date: str
    hooks: int = 0
    replies: int = 0
    tokens: int = 0
    milliseconds: int = 0


def last_week(repo: Repo) -> Week:
    costs, entries = usage.costs(repo), usage.entries(repo)
    times = [spent for _, spent, _ in costs]
    return Week(
        usage.DAYS,
        len(costs),
        sum(size > 0 for *_, size in costs),
        sum(tokens_in(size) for *_, size in costs),
        sum(times),
        median_low(times or [0]),
        len({entry.conversation for entry in entries if entry.what == usage.RAN_OUT}),
        sorted(_uses(entries, Mutes(repo)), key=lambda use: (-use.times, use.ref)),
    )


def by_day(repo: Repo) -> list[Day]:
    """The same week by local date, oldest first. It began at this hour, so its first day is only a part."""
    dates = [date.today() - timedelta(days=ago) for ago in range(usage.DAYS, -1, -1)]
    days = {one: Day(str(one)) for one in dates}
    for when, spent, size in usage.costs(repo):
        day = days[min(max(date.fromtimestamp(when), dates[0]), dates[-1])]  # the clock may have been changed
        day.hooks += 1
        day.replies += size > 0
        day.tokens += tokens_in(size)
        day.milliseconds += spent
    return [*days.values()]


def tokens_in(size: int) -> int:
    return -(-size // BYTES_PER_TOKEN)


def _uses(entries: list[usage.Entry], mutes: Mutes) -> list[MemoryUse]:
    arrivals: dict[str, list[usage.Entry]] = {}
    for entry in entries:
        if entry.what in (usage.CAME, usage.BINDS):
            arrivals.setdefault(entry.ref, []).append(entry)
    opened, cited = ({entry.ref for entry in entries if entry.what == what} for what in (usage.OPENED, usage.CITED))
    uses = []
    for ref, came in arrivals.items():
        conversations, is_muted = len({entry.conversation for entry in came}), mutes.has(came[0].id, came[0].backend)
        is_opened, binds = is_part_of(ref, opened), any(entry.what == usage.BINDS for entry in came)
        is_unused = conversations >= _OFTEN and not (is_opened or ref in cited or is_muted or binds)
        uses.append(MemoryUse(ref, len(came), conversations, is_opened, ref in cited, is_muted, is_unused))
    return uses
