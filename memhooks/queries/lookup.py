"""Look-up in three steps: search for ids, see what came around one, and read those that matter."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from memhooks.core.config import LOCAL, Settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.questions import Answer, Candidate, Question
from memhooks.core.redact import printable, scrub
from memhooks.core.repo import Repo
from memhooks.core.words import unique
from memhooks.local.database import ALL
from memhooks.queries.packs import Pack, pack_of
from memhooks.recall.ask import ask, failures
from memhooks.recall.mutes import Mutes
from memhooks.recall.scene import Scene
from memhooks.recall.select import select
from memhooks.remote.fanout import Read
from memhooks.routing.exclude import Excludes
from memhooks.store import usage
from memhooks_adapters.base import Memory, Request

MAX_LIMIT = 1000
MOST_FROM_A_SERVER = 100
_AGE = re.compile(r"(\d{1,4})([dw])")


@dataclass
class Matches:
    answers: list[Answer]
    ranked: list[Candidate]  # in the order in which they are listed
    excluded: int
    has_more: bool  # some backend gave all that it was asked for


def search(scene: Scene, query: str, *, type: str = "", since: str = "", until: str = "", limit: int = 20) -> Pack:
    """The best matches in the scene's paths, the backends taking turns. With no query, the newest."""
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"the limit must be from 1 to {MAX_LIMIT}")
    found = matches(scene, query, limit, type=type, since=since, until=until)
    return found_in(scene, found.answers, found.ranked[:limit], found.excluded)


def matches(
    scene: Scene,
    query: str,
    limit: int,
    *,
    type: str = "",
    since: str = "",
    until: str = "",
    only: str | None = None,
    keep: Callable[[Memory], bool] | None = None,
) -> Matches:
    """Up to `limit` from each backend, or from `only` that one. `keep` is one more filter."""
    first, last = _day(since), _day(until)
    if first and last and first > last:
        raise UsageError(f"the dates end on {last}, before they start on {first}")
    kind = type.strip().lower().replace("-", "_")

    def passes(candidate: Candidate) -> bool:
        day = candidate.memory.date or ""
        is_in_time = bool(day) and str(first or "") <= day <= str(last or date.max)
        is_kept = not keep or keep(candidate.memory)
        return kind in ("", candidate.memory.type) and (is_in_time or not (first or last)) and is_kept

    request = _place(scene).replace(
        query=scrub(query).strip(),
        paths=dict.fromkeys(scene.named_paths(), ()),
        since=first and datetime.combine(first, time.min, UTC).timestamp(),
        until=last and datetime.combine(last, time.max, UTC).timestamp(),
        limit=ALL if kind or first or last or keep else 2 * limit,  # some will drop out below
        exclude=_exclude_of(scene),
    )
    if query.strip() and not request.query:
        raise UsageError("all of the query is <private>, so nothing can be asked")
    answers = look_into(scene.repo, scene.settings, request, only=only)
    has_more = any(len(answer.candidates) >= answer.question.request.limit for answer in answers)
    for answer in answers:
        answer.candidates = [*filter(passes, answer.candidates)]
        answer.question.depth = limit
    selection = select(answers, ALL)
    if not request.query:
        selection.chosen.sort(key=lambda candidate: candidate.memory.date or "", reverse=True)
    has_more |= any(len(answer.candidates) > limit for answer in answers)
    return Matches(answers, selection.chosen, selection.excluded, has_more)


def timeline(scene: Scene, ref: str, count: int = 5) -> tuple[Memory, Pack]:
    """That memory, and it among up to `count` on each side from its own backend, oldest first."""
    if not 0 <= count <= MAX_LIMIT:
        raise UsageError(f"the count must be from 0 to {MAX_LIMIT}")
    centre = one(scene, ref)
    place = _place(scene).replace(limit=count)
    answers = look_into(scene.repo, scene.settings, place, around(centre.id), centre.backend)
    if not (near := [candidate for answer in answers for candidate in answer.candidates]):
        causes = failures(answers) or [f"{centre.backend} does not say what came before and after a memory"]
        return centre, Pack("partial", [centre], causes)
    excludes = Excludes(_exclude_of(scene))
    shown = [each for each in near if each.memory.id == centre.id or not excludes.covers(each.memory)]
    return centre, found_in(scene, answers, shown, len(near) - len(shown))


def show(scene: Scene, refs: Sequence[str]) -> Pack:
    """Each of these in full. One that cannot be had is a warning, and costs none of the others."""
    memories, warnings = [], []
    for ref in unique(refs):
        try:
            memories.append(one(scene, ref))
        except MemHooksError as error:
            warnings.append(str(error))
    if usage.is_kept(scene.repo):
        usage.note(scene.repo, [usage.entry_for(usage.OPENED, memory) for memory in memories])
    memories = [*map(Mutes(scene.repo).marked, memories)]
    return Pack("failed" if not memories else "partial" if warnings else "ok", memories, warnings)


def look_into(
    repo: Repo, settings: Settings, request: Request, read: Read | None = None, only: str | None = None
) -> list[Answer]:
    """One answer from each backend, or from `only` that one, with the same guards as recall."""
    calls = []
    for name in [only] if only else settings.backends:
        own = request if name == LOCAL else request.replace(limit=min(request.limit, MOST_FROM_A_SERVER))
        calls.append((name, Question(own, request.query, "", own.limit, withheld=request.exclude)))
    return ask(repo, settings, calls, read=read)


def by_id(id: str) -> Read:
    return lambda backend, request: [*filter(None, [backend.get(id, request)] if hasattr(backend, "get") else ())]


def around(id: str) -> Read:
    return lambda backend, request: [*backend.around(id, request)] if hasattr(backend, "around") else []


def one(scene: Scene, ref: str) -> Memory:
    """`BACKEND:ID`, or a bare id, which the servers are asked for only if it is not a local one."""
    ref, backends = printable(ref).strip(), scene.settings.backends
    prefix, _, rest = ref.partition(":")
    tries = [(prefix, rest)] if rest and prefix in backends else [(name, ref) for name in backends if ref]
    causes = []
    for backend, name in sorted(tries, key=lambda pair: pair[0] != LOCAL):
        answers = look_into(scene.repo, scene.settings, _place(scene), by_id(name), backend)
        if memories := answers[0].memories:
            return memories[0]
        causes += failures(answers)
    raise MemHooksError("; ".join(causes) or f"no memory has the id {ref}; `search` lists ids")


def _place(scene: Scene) -> Request:
    """The bank of where the caller stands, so that the three steps all read one bank."""
    route = next(iter(scene.routes.values()))
    picks = {name: options for name, options in route.backends.items() if isinstance(options, dict)}
    return Request(
        bank=route.bank, options={name: {"bank": picks[name]["bank"]} for name in picks if "bank" in picks[name]}
    )


def _exclude_of(scene: Scene) -> list[str]:
    return unique(item.text for route in scene.routes.values() for item in route.exclude)


def found_in(scene: Scene, answers: Sequence[Answer], shown: Sequence[Candidate], excluded: int) -> Pack:
    found = pack_of(scene, answers, shown)
    found.memories = [*map(Mutes(scene.repo).marked, found.memories)]
    found.warnings += [f"{excluded} left out by `exclude`"] * bool(excluded)
    return found


def _day(text: str) -> date | None:
    if not (text := text.strip()):
        return None
    if age := _AGE.fullmatch(text):
        return datetime.now(UTC).date() - timedelta(days=int(age[1]) * (7 if age[2] == "w" else 1))
    try:
        return datetime.fromisoformat(text).date()
    except ValueError:
        raise UsageError(f"{text} is not a date; write it as 2025-03-14, or as an age such as 7d or 2w") from None
