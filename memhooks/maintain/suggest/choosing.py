"""From many leads to a few suggestions. A cue takes room in every pack of its directory, so each must earn it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from statistics import fmean

from memhooks.core.config import LOCAL, Settings
from memhooks.core.questions import Answer, Question
from memhooks.core.redact import REDACTED, scrub
from memhooks.core.repo import Repo
from memhooks.hookfile.entries import CUES
from memhooks.local.backend import LocalBackend
from memhooks.local.source import Sources
from memhooks.maintain.notes import key_of
from memhooks.maintain.suggest import corrections, couplings, decisions, fixes, noise, reverts
from memhooks.maintain.suggest.model import Lead, Suggestion
from memhooks.maintain.suggest.past import Past
from memhooks.recall.select import select
from memhooks.routing.chain import route_for
from memhooks.routing.exclude import Excludes
from memhooks.routing.route import Item
from memhooks_adapters.base import Memory, Request

_MAX_FOLDERS = 8
_CUES_PER_FOLDER = 3
_ANSWERS = 3  # as many as a pack takes from one cue
_LEAST_SHARE, _LEAST_SHARE_AT_ROOT = 0.07, 0.2  # of the work in its directory, that a cue must bear on
_LEAST_OF_BEST = 0.1


def suggest(repo: Repo, settings: Settings, below: str) -> dict[str, list[Suggestion]]:
    """What the hook files do not say yet, by directory, the most worthwhile first."""
    with closing(Sources(repo).open()) as sources, closing(LocalBackend(repo, settings)) as backend:
        history, records = sources.by_name["commits"].history, sources.by_name["records"].records
        if not history:
            return {}
        past = Past(repo, history, below)
        leads = [*reverts.leads(past), *fixes.leads(past), *couplings.leads(past)]
        leads += decisions.leads(past, records) if records else ()
        leads += corrections.leads(past, shelf) if (shelf := sources.by_name["conversations"].shelf) else ()
        chosen = _best(past, backend, leads)
        for folder, exclude in noise.excludes(past):
            chosen[folder].append(exclude)
    return {folder: new for folder, found in chosen.items() if (new := _not_in_force(repo, folder, found))}


def _best(past: Past, backend: LocalBackend, leads: list[Lead]) -> dict[str, list[Suggestion]]:
    chosen: dict[str, list[Suggestion]] = defaultdict(list)
    told: set[str] = set()
    floor = 0.0
    for worth, lead in sorted(_weighed(past, leads), key=lambda pair: (-pair[0], pair[1].questions)):
        cues = sum(suggestion.key == CUES for suggestion in chosen.get(lead.folder, ()))
        has_room = cues < _CUES_PER_FOLDER if cues else len(chosen) < _MAX_FOLDERS
        if worth < floor or not has_room or not told.isdisjoint(memory.id for memory in lead.answers):
            continue
        for question in lead.questions:
            if found := _answers(past.repo, backend, lead, question):
                chosen[lead.folder].append(Suggestion(CUES, question, lead.kind, lead.reason, found))
                if lead.topic:
                    chosen[lead.folder].append(Suggestion("entities", lead.topic, lead.kind, lead.reason, found))
                told.update(memory.id for memory in lead.answers)
                floor = floor or worth * _LEAST_OF_BEST
                break
    return chosen


def _weighed(past: Past, leads: list[Lead]) -> Iterator[tuple[float, Lead]]:
    """A lead is worth more, the more of the work in its directory is on the files that it is about."""
    for lead in leads:
        work = fmean(map(past.work_on, lead.places))
        share = min(work / past.work_on(lead.folder), 1)
        if share >= (_LEAST_SHARE if lead.folder else _LEAST_SHARE_AT_ROOT):
            yield lead.strength * (share * work) ** 0.25, lead


def _answers(repo: Repo, backend: LocalBackend, lead: Lead, question: str) -> list[Memory]:
    """The evidence that a hook would bring for this cue; none if it misses the point."""
    if REDACTED in question or scrub(question) != question:
        return []
    hidden = [item.text for item in route_for(repo, lead.folder).exclude]
    paths = dict.fromkeys(filter(None, [lead.folder]), ())
    request = Request(question, kind="cue", paths=paths, exclude=hidden, unasked=True)
    offered = Answer(LOCAL, Question(request, "", "", _ANSWERS), backend.offer(request, Excludes(hidden).covers)[0])
    found = [candidate.memory for candidate in select([offered], _ANSWERS).chosen]
    answers = [memory for memory in found if lead.is_answered_by(memory)]
    evidence = [memory for memory in found if memory in answers or memory.id in {one.id for one in lead.background}]
    is_enough = answers and len(evidence) >= min(len(lead.answers), 2)
    return evidence if is_enough and found[0] in evidence else []


def _not_in_force(repo: Repo, folder: str, suggestions: list[Suggestion]) -> list[Suggestion]:
    route = route_for(repo, folder)
    lists: dict[str, Sequence[Item]] = {CUES: route.cues, "entities": route.entities, "exclude": route.exclude}
    return [each for each in suggestions if key_of(each.text) not in {key_of(item.text) for item in lists[each.key]}]
