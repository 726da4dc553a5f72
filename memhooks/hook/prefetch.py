"""Asking servers the working directory's cues at a conversation's start, while the user is still typing."""

from __future__ import annotations

import time

from memhooks.core import jobs
from memhooks.core.config import LOCAL, load_settings
from memhooks.core.locks import Lock
from memhooks.recall.plan import plan
from memhooks.recall.scene import Scene
from memhooks.remote import prefetched
from memhooks.remote.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.questions import Question
    from memhooks.core.repo import Repo

_SECONDS = 60  # nobody waits, so a server may be slower than a hook allows


def start(scene: Scene, cwd: str) -> None:
    if _calls(scene):
        jobs.start(scene.repo, "prefetch", cwd, *scene.roles)


def prefetch_job(repo: Repo, cwd: str, *roles: str) -> None:
    from memhooks.remote.fanout import FanOut

    with Lock(jobs.lock_path(repo, "prefetch", cwd, *roles), wait=1):
        prefetched.sweep()
        scene = Scene(repo, load_settings(repo), cwd, roles=roles)
        with FanOut(repo, scene.settings, _calls(scene), time.monotonic() + _SECONDS, keeps=True) as servers:
            servers.answers()


def _calls(scene: Scene) -> list[tuple[str, Question]]:
    questions = plan(scene, "prompt", {})
    connections = [Connection(scene.repo, scene.settings, name) for name in scene.settings.backends if name != LOCAL]
    return [(to.name, question) for to in connections for question in questions if prefetched.can_wait(to, question)]
