"""A hook's reply: ask what is on the agenda, deliver what is new, and record only that."""

from __future__ import annotations

from memhooks.core.quoting import size
from memhooks.hook.due import START_IS_DUE
from memhooks.hook.handoff import handoff
from memhooks.local.records.folders import journal_id
from memhooks.recall import render
from memhooks.recall.ask import gather
from memhooks.recall.briefing import Briefing
from memhooks.recall.select import Find, fuse
from memhooks.routing.exclude import excluded_by
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from memhooks.core.event import Event
    from memhooks.hook.due import Agenda
    from memhooks.hook.ledger import Ledger
    from memhooks.recall.plan import Answer
    from memhooks.recall.select import Fused

_MEMORIES_AFTER_TOOL = 3
_BYTES_AFTER_TOOL = 2400
_MEMORIES_AT_START = 5
_MAX_WAITING = 10
_WEIGHT_OF_WAITING = 0.7
_PREAMBLE_KEY = "preamble"


def answer(
    agenda: Agenda, event: Event, ledger: Ledger, deadline: float, deliver: Callable[[str], None]
) -> tuple[str, int]:
    scene = agenda.scene
    answers = gather(scene.repo, scene.settings, [*agenda.calls.values()], deadline, unasked=True)
    fused = fuse(answers)
    with ledger:
        # A prompt that found nothing of its own is about something else, and no moment for what is waiting.
        is_at_work = event.moment == "tool" or bool(fused.finds)
        finds = [find for find in _with_waiting(fused, agenda, ledger) if is_at_work and _is_new(find, ledger, event)]
        told, opening = _opening(agenda, event, ledger, answers, fused)
        failures = {f"could not ask {answer.backend}": answer.error for answer in answers if answer.error}
        failures = {key: cause for key, cause in failures.items() if ledger.is_open(key)}
        notes = [*agenda.warnings, *(f"{key}: {cause}" for key, cause in failures.items())]

        most, room = render.MAX_MEMORIES, render.MAX_BYTES
        if event.moment == "tool":
            most, room = _MEMORIES_AFTER_TOOL, _BYTES_AFTER_TOOL + size("".join(opening))
        elif event.moment == "start":
            most = _MEMORIES_AT_START
        header = f"{render.HEADER}\n{render.PREAMBLE}" if ledger.is_open(_PREAMBLE_KEY) else render.HEADER
        left = agenda.cap - ledger.spent
        text, count = render.compose([header, *opening], finds[:most], fused.excluded, notes, min(room, left))
        if size(text) > left:  # the conversation's cap: the claims lapse, and nothing counts as given
            return "", 0

        done = _close_requests(agenda, ledger, answers)
        if is_at_work:
            ledger.waiting[:] = [find.memory.fields() for find in finds[count:] if find.leads][:_MAX_WAITING]
        if not (count or opening or notes):
            ledger.settle(done)
            return "", 0
        deliver(text)
        given = [_key(find) for find in finds[:count]]
        ledger.settle([*done, *given, *told, *agenda.warnings, *failures, _PREAMBLE_KEY], text)
    return text, count


def _opening(
    agenda: Agenda, event: Event, ledger: Ledger, answers: Sequence[Answer], fused: Fused
) -> tuple[list[str], list[str]]:
    """The keys and the text of what comes before the memories: the hand-off, guidance and open cues."""
    briefing = Briefing()
    for source, statement in agenda.statements.values():
        briefing.add(source, statement)
    unlisted = [answer for answer in answers if ledger.is_open(f"listed {answer.question.key}")]
    briefing.add_open_cues(unlisted, fused.answered)
    restored = handoff(agenda.scene, ledger) if event.moment == "after_compaction" else ""
    keys = [*agenda.statements, *(f"listed {answer.question.key}" for answer in unlisted if answer.question.cue)]
    return keys, [part for part in (restored, briefing.text()) if part]


def _close_requests(agenda: Agenda, ledger: Ledger, answers: Sequence[Answer]) -> list[str]:
    """The keys of the requests that were answered in full; the others are opened again."""
    done = []
    for answer in answers:
        key = agenda.key_of(answer.backend, answer.question)
        if answer.delay:
            ledger.release([key])
            if answer.question.request.kind == "recent":
                ledger.due.append(START_IS_DUE)
        elif not answer.error:  # a failed one keeps its claim, which holds off the next try for a moment
            done.append(key)
    if not any(answer.delay for answer in answers):
        for key, spans in agenda.lines.items():
            ledger.note_lines(key, spans)
    return done


def _with_waiting(fused: Fused, agenda: Agenda, ledger: Ledger) -> list[Find]:
    """What was found now, and the cues' answers that earlier packs had no room for."""
    finds = {find.key: find for find in fused.finds}
    exclude = [item.text for route in agenda.scene.routes.values() for item in route.exclude]
    for fields in ledger.waiting:
        find = Find(Memory(**fields), _WEIGHT_OF_WAITING)
        if not excluded_by(exclude, find.memory.text, find.memory.tags):
            finds.setdefault(find.key, find).leads = True
    return sorted(finds.values(), key=lambda find: -find.weight)


def _is_new(find: Find, ledger: Ledger, event: Event) -> bool:
    """Not given yet, and not this conversation's own journal."""
    return ledger.is_open(find.key) and ledger.is_open(_key(find)) and find.memory.id != journal_id(event)


def _key(find: Find) -> str:
    """A memory of which only the start was shown may come once more, whole, when it is relevant."""
    return f"brief {find.key}" if find.is_brief and not render.is_whole_in_brief(find.memory) else find.key
