"""One event to one reply: payload → Event → Route → plan → ask → select → render → reply."""

from __future__ import annotations

import time

from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.hook.due import Due
from memhooks.hook.ledger import Ledger
from memhooks.hook.warning import Reply, prepare_for_edits, refusal_for, unquoted
from memhooks.recall.plan import plan
from memhooks.recall.scene import Scene
from memhooks.routing.chain import active_roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memhooks.core.config import Settings
    from memhooks.core.deadline import Deadline
    from memhooks.core.event import Event, Target
    from memhooks.core.repo import Repo

_CLAIM_MARGIN_SECONDS = 1


def handle(event: Event, deadline: Deadline, deliver: Callable[[str], None]) -> None:
    """Keep up with one moment of a conversation, and call `deliver` at most once with what the agent should see."""
    scenes, ledger = _set_up(event, deadline, deliver)
    if not scenes:
        return
    home = scenes[-1].repo
    reply = Reply(home, event, deliver)

    def give_up() -> None:
        reply.finish()
        _log(home, event, deadline, unquoted(reply.warning), delay="time ran out")

    deadline.last_act = give_up
    try:
        if scenes[-1].settings.capture and event.moment == "start":
            _capture(home, event)  # first, since the last conversation may have ended in mid-turn
        _guard(scenes, event, ledger, deadline, reply)
        text, memories, delay = "", 0, ""
        try:
            for scene in scenes:
                if event.moment != "tool":
                    scene.edited_lately = _recent_anchors(scene)
                text, memories, delay = _answer(scene, event, ledger, deadline.for_recall(), reply.send)
                if text:
                    break
        finally:
            deadline.last_act = None
            reply.finish()
        text = "\n".join(filter(None, [unquoted(reply.warning), text]))
        if text or delay or event.moment != "tool":
            _log(home, event, deadline, text, memories, delay=delay)
        if event.moment == "start" and scenes[-1].settings.servers:
            from memhooks.hook import prefetch

            prefetch.start(scenes[-1], event.cwd)
        prepare_for_edits(scenes, event)
        has_edited = not event.failed and any(target.action in ("edit", "delete") for target in event.targets)
        if has_edited:
            _record_anchors(scenes, event)
        if scenes[-1].settings.capture and (has_edited or event.moment not in ("start", "tool", "subagent")):
            _capture(home, event)
    except Exception as error:
        _log(home, event, deadline, error=f"{type(error).__name__}: {error}")
        raise


def objection_to(event: Event, texts: dict[str, str], deadline: Deadline) -> str:
    """Why an edit that would leave these texts is refused; empty if it may go ahead."""
    if not event.conversation:  # with no ledger, the second try would be refused too
        return ""
    scenes, ledger = _set_up(event, deadline)
    if reason := refusal_for(scenes, event, texts, ledger, deadline.for_recall()):
        _log(scenes[-1].repo, event, deadline, unquoted(reason))
    return reason


def _set_up(
    event: Event, deadline: Deadline, deliver: Callable[[str], None] | None = None
) -> tuple[list[Scene], Ledger]:
    """The scenes that have opted in, and the ledger. While paused there are none, which `deliver` is told once."""
    here = find_repo(event.cwd)
    settings = load_settings(here)
    deadline.allow(settings.deadline)
    ledger = Ledger(here, event)
    if settings.is_paused:
        from memhooks.hook.pause import tell_once

        if deliver:
            tell_once(event, settings, deliver)
        return [], ledger
    scenes = [scene for scene in _scenes(event, here, settings, ledger) if _is_opted_in(scene, event, here, ledger)]
    # One ledger follows the agent into submodules and neighbouring repositories: that of where it stands.
    return scenes, Ledger(scenes[-1].repo, event) if scenes and scenes[-1].repo is not here else ledger


def _answer(
    scene: Scene, event: Event, ledger: Ledger, deadline: float, deliver: Callable[[str], None]
) -> tuple[str, int, str]:
    """The pipeline. Returns the text that was delivered, the number of memories in it, and what was not ready."""

    def planned() -> Due:
        due = Due(scene, event, ledger)
        due.keep_open(plan(scene, due.occasion, due.paths, with_recent=due.with_recent))
        return due

    if ledger.has_noted(scene, event) and not planned().keys():  # the common case: no lock, and nothing written
        return "", 0, ""
    if event.prompt and not scene.files():
        from memhooks.recall.leads import follow_leads

        follow_leads(scene, event.prompt, deadline)
    with ledger:
        ledger.note(scene, event)
        if not event.can_inject:
            return "", 0, ""
        due = planned()
        due.claim(_claim_seconds(deadline))
    if not due.keys() and event.moment != "after_compaction":
        return "", 0, ""

    from memhooks.recall.ask import ask
    from memhooks.recall.excerpts import shorten
    from memhooks.recall.render import render
    from memhooks.recall.select import select

    answers = ask(scene.repo, scene.settings, [*due.calls.values()], deadline, mutes=scene.mutes())
    with ledger:
        selection = select(answers, due.most, due.is_new, due.waiting())
        shorten(scene.repo, selection.chosen, scene.task, deadline)
        opening, notes, room = due.frame(answers, selection)
        text, count = render(selection, opening, notes, room)
        if not (count or any(opening[1:]) or notes):
            text = ""
        elif len(text.encode()) > due.bytes_left():  # the claims lapse, and nothing counts as given
            return "", 0, ""
        else:
            deliver(text)
        due.settle(answers, selection, text, count)
    return text, count, next((answer.delay for answer in answers if answer.delay), "")


def _guard(scenes: list[Scene], event: Event, ledger: Ledger, deadline: Deadline, reply: Reply) -> None:
    """The guard stands apart from recall: neither the token cap nor a fault in one holds back the other."""
    try:
        reply.add_warning(scenes, ledger, deadline.for_recall(), _claim_seconds(deadline.for_recall()))
    except Exception as error:
        _log(scenes[-1].repo, event, deadline, error=f"guard: {type(error).__name__}: {error}")


def _claim_seconds(deadline: float) -> float:
    return deadline - time.monotonic() + _CLAIM_MARGIN_SECONDS


def _scenes(event: Event, here: Repo, settings: Settings, ledger: Ledger) -> list[Scene]:
    """One scene for each repository in play: the targets' first, and the working directory's last."""
    places: dict[str, tuple[Repo, list[Target]]] = {here.root: (here, [])}
    for target in (*event.targets, *ledger.earlier_targets(event)):
        repo = find_repo(target.path)
        repo = repo if repo.git_dir or not here.git_dir else here
        places.setdefault(repo.root, (repo, []))[1].append(target)
    roles = active_roles(event.role)
    return [
        Scene(repo, settings if repo is here else load_settings(repo), event.cwd, targets, roles)
        for repo, targets in reversed(places.values())
    ]


def _is_opted_in(scene: Scene, event: Event, here: Repo, ledger: Ledger) -> bool:
    if scene.settings.enabled is not None:
        return scene.settings.enabled
    if any(route.has_hook_file for route in scene.routes.values()):
        return True
    # A ledger shows that the conversation has met a hook file elsewhere in this repository.
    if (ledger if scene.repo is here else Ledger(scene.repo, event)).exists:
        return True
    if event.moment == "tool":
        return False
    from memhooks.routing.nested import has_tracked_hook_file

    return has_tracked_hook_file(scene.repo, is_hurried=event.moment != "start")


def _recent_anchors(scene: Scene) -> list[str]:
    from memhooks.maintain import anchors

    return anchors.recent(scene.repo, scene.settings)


def _record_anchors(scenes: list[Scene], event: Event) -> None:
    from memhooks.maintain import anchors

    for scene in scenes:
        anchors.record(scene.repo, scene.settings, event.targets)


def _capture(repo: Repo, event: Event) -> None:
    from memhooks.store import journal

    journal.record(repo, event)


def _log(
    repo: Repo, event: Event, deadline: Deadline, text: str = "", memories: int = 0, error: str = "", delay: str = ""
) -> None:
    from memhooks.core import expiry
    from memhooks.core.redact import scrub
    from memhooks.hook import hooklog

    hooklog.append(repo, event, deadline.started, text, memories, scrub(error), delay)
    expiry.tidy_daily(repo)
