"""Following one conversation: note each event in its ledger, and answer when something is due."""

from __future__ import annotations

import os
import time

from memhooks.core import prompts
from memhooks.core.event import Target
from memhooks.hook.due import START_IS_DUE, Agenda
from memhooks.hook.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memhooks.core.event import Event
    from memhooks.core.repo import Repo
    from memhooks.recall.scene import Scene

_MAX_DUE = 20
_FILES_AFTER_COMPACTION = 8
_CLAIM_MARGIN_SECONDS = 1


def follow(
    scene: Scene, event: Event, ledger: Ledger, deadline: float, deliver: Callable[[str], None]
) -> tuple[str, int]:
    """Hand what is due to `deliver`; return that text and the number of memories in it."""
    if event.moment == "tool" and event.can_inject and not _adds_to(ledger, scene, event):
        agenda = Agenda(scene, event, ledger)
        if not agenda.keys():  # the common case, which takes no lock and writes nothing
            return "", 0
    with ledger:
        _note(ledger, scene, event)
        if not event.can_inject:
            return "", 0
        agenda = Agenda(scene, event, ledger)
        ledger.due[:] = [
            due for due in ledger.due if due != START_IS_DUE and scene.repo.relative(due[0]) not in scene.paths
        ]
        ledger.claim(agenda.keys(), deadline - time.monotonic() + _CLAIM_MARGIN_SECONDS)
    if not agenda.keys() and event.moment != "after_compaction":
        return "", 0
    from memhooks.recall.reply import answer

    return answer(agenda, event, ledger, deadline, deliver)


def ledger_for(repo: Repo, event: Event) -> Ledger:
    """The agent's ledger. A subagent that is not told its task takes the parent's prompt for it."""
    ledger = Ledger(repo, event)
    if event.moment == "subagent" and event.agent and not event.prompt:
        ledger.prompts.extend(Ledger(repo, event, agent="").prompts[-1:])
    return ledger


def earlier_targets(event: Event, ledger: Ledger) -> list[Target]:
    """What was touched before a compaction, or while nothing could be injected."""
    if event.moment == "after_compaction":
        return [Target(path) for path in [*ledger.files][-_FILES_AFTER_COMPACTION:]]
    return [Target(*due) for due in ledger.due if due != START_IS_DUE and event.can_inject]


def _adds_to(ledger: Ledger, scene: Scene, event: Event) -> bool:
    touched = _touched(scene, event)
    return bool(ledger.due) or any(ledger.files.get(path) not in (True, edited) for path, edited in touched)


def _note(ledger: Ledger, scene: Scene, event: Event) -> None:
    if event.moment == "after_compaction":
        ledger.start_afresh()
    if event.context is not None:
        ledger.forget_what_is_not_in(event.context)
    if event.prompt and prompts.has_subject(prompt := prompts.cleaned(event.prompt)):
        ledger.note_prompt(prompt)
    for path, edited in _touched(scene, event):
        ledger.note_file(path, edited=edited)
    if not event.can_inject:
        own = [target for target in event.targets if scene.repo.relative(target.path) in scene.paths]
        due = [START_IS_DUE] if event.moment == "start" else [(t.path, t.spans, t.action) for t in own]
        ledger.due[:] = [*(entry for entry in ledger.due if entry not in due), *due][-_MAX_DUE:]


def _touched(scene: Scene, event: Event) -> list[tuple[str, bool]]:
    """The files that the event read, named or edited in this repository."""
    if event.failed:
        return []
    worked_on = [target for target in event.targets if target.action != "search" and os.path.isfile(target.path)]
    return [(target.path, target.action == "edit") for target in worked_on if scene.repo.relative(target.path)]
