"""One event to one reply: the whole product on one page."""

from __future__ import annotations

from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.recall.conversation import earlier_targets, follow, ledger_for
from memhooks.recall.scene import Scene
from memhooks.routing.chain import active_roles

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memhooks.core.config import Settings
    from memhooks.core.deadline import Deadline
    from memhooks.core.event import Event, Target
    from memhooks.core.repo import Repo
    from memhooks.hook.ledger import Ledger


def handle(event: Event, deadline: Deadline, deliver: Callable[[str], None]) -> None:
    """Keep up with one moment of a conversation, and call `deliver` at most once with what the agent should see."""
    here = find_repo(event.cwd)
    settings = load_settings(here)
    deadline.allow(settings.deadline)
    ledger = ledger_for(here, event)
    scenes = [scene for scene in _scenes(event, here, settings, ledger) if _is_opted_in(scene, event)]
    if not scenes:
        return
    # One ledger follows the agent into submodules and neighbouring repositories: that of where it stands.
    home = scenes[-1].repo
    try:
        ledger = ledger if home is here else ledger_for(home, event)
        text, memories = "", 0
        for scene in scenes:
            if event.moment != "tool":
                scene.edited_lately = _recent_anchors(scene)
            text, memories = follow(scene, event, ledger, deadline.for_recall(), deliver)
            if text:
                break
        if text or event.moment != "tool":
            _log(home, event, deadline, text, memories)
        has_edited = not event.failed and any(target.action in ("edit", "delete") for target in event.targets)
        if has_edited:
            _record_anchors(scenes, event)
        if scenes[-1].settings.capture and (has_edited or event.prompt or event.closing_message):
            _capture(home, event)
    except Exception as error:
        _log(home, event, deadline, error=f"{type(error).__name__}: {error}")
        raise


def _scenes(event: Event, here: Repo, settings: Settings, ledger: Ledger) -> list[Scene]:
    """One scene for each repository in play: the targets' first, and the working directory's last."""
    places: dict[str, tuple[Repo, list[Target]]] = {here.root: (here, [])}
    for target in (*event.targets, *earlier_targets(event, ledger)):
        repo = find_repo(target.path)
        repo = repo if repo.git_dir or not here.git_dir else here
        places.setdefault(repo.root, (repo, []))[1].append(target)
    roles = active_roles(event.role)
    return [
        Scene(repo, settings if repo is here else load_settings(repo), event.cwd, targets, roles)
        for repo, targets in reversed(places.values())
    ]


def _is_opted_in(scene: Scene, event: Event) -> bool:
    if scene.settings.enabled is not None:
        return scene.settings.enabled
    # A ledger shows that the conversation has met a hook file elsewhere in this repository.
    return any(route.has_hook_file for route in scene.routes.values()) or ledger_for(scene.repo, event).exists


def _recent_anchors(scene: Scene) -> list[str]:
    from memhooks.maintain import anchors

    return anchors.recent(scene.repo, scene.settings)


def _record_anchors(scenes: list[Scene], event: Event) -> None:
    from memhooks.maintain import anchors

    for scene in scenes:
        anchors.record(scene.repo, scene.settings, event.targets)


def _capture(repo: Repo, event: Event) -> None:
    from memhooks.core import prompts
    from memhooks.store import journal

    prompt = "" if event.agent else prompts.cleaned(event.prompt)
    journal.record(repo, event, "" if prompts.is_small_talk(prompt) else prompt)


def _log(repo: Repo, event: Event, deadline: Deadline, text: str = "", memories: int = 0, error: str = "") -> None:
    from memhooks.core import expiry
    from memhooks.core.redact import scrub
    from memhooks.hook import hooklog

    hooklog.append(repo, event, deadline.started, text, memories, scrub(error))
    expiry.tidy_daily(repo)
