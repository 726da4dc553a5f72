"""Recall on request: no ledger, and it waits for the index, blame and slow servers."""

import time
from collections.abc import Sequence

from memhooks.core import prompts
from memhooks.core.config import Settings
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.core.words import unique
from memhooks.recall import briefing, render
from memhooks.recall import plan as questions
from memhooks.recall.ask import gather
from memhooks.recall.plan import Answer, Question
from memhooks.recall.render import Pack
from memhooks.recall.scene import Scene
from memhooks.recall.select import fuse
from memhooks.routing.route import Cue, Route

_PATIENCE_SECONDS = 10.0


def recall(scene: Scene, prompt: str = "") -> Pack:
    answers = ask(scene, plan(scene, prompt))
    fused = fuse(answers)
    finds = fused.finds[: render.MAX_MEMORIES]
    parts = [f"{render.HEADER}\n{render.PREAMBLE}", briefing.about_scene(scene, answers, fused.answered)]
    text, count = render.compose(parts, finds, fused.excluded, failures(answers), render.MAX_BYTES)
    return Pack(
        status_of(answers, found=bool(count)),
        text if count or parts[1] else "",
        [find.memory for find in finds[:count]],
        queries_of(answers),
        scene.warnings() + failures(answers),
    )


def plan(scene: Scene, prompt: str) -> list[Question]:
    """Everything that a scene asks."""
    prompt = prompts.cleaned(prompt)
    anchors = [] if scene.paths else scene.anchors()
    paths = {path: spans for path, spans in scene.paths.items() if path}
    for anchor in anchors:
        scene.add_route(anchor)
    task = questions.about_task(scene, prompt, paths, anchors, render.MAX_MEMORIES)
    if prompt and prompts.carries_on(prompt):
        task += questions.about_task(scene, "", {}, anchors, render.MAX_MEMORIES)
    return task + questions.from_routes(scene, prompt)


def ask(scene: Scene, asked: Sequence[Question]) -> list[Answer]:
    """Every backend's answer to every question."""
    calls = [(backend, question) for question in asked for backend in scene.settings.backends]
    return gather(scene.repo, scene.settings, calls, patience(scene.settings), unasked=False)


def patience(settings: Settings) -> float:
    """Until when, on the monotonic clock, a command that starts now waits for servers."""
    seconds: float = settings.values.get("deadline", _PATIENCE_SECONDS)
    return time.monotonic() + seconds


def unanswered_cues(repo: Repo, settings: Settings, route: Route) -> list[Cue]:
    """The route's cues that no backend can answer. Raises MemHooksError if one could not be asked."""
    scene = Scene(repo, settings, repo.root)
    scene.routes = {route.target: route}
    asked = questions.from_routes(scene, "")
    answers = ask(scene, asked)
    if causes := failures(answers):
        raise MemHooksError("; ".join(causes))
    answered = fuse(answers).answered
    return [question.cue for question in asked if question.cue and question.key not in answered]


def failures(answers: Sequence[Answer]) -> list[str]:
    return unique(f"could not ask {answer.backend}: {answer.error}" for answer in answers if answer.error)


def queries_of(answers: Sequence[Answer]) -> list[str]:
    return unique(answer.question.request.query or answer.question.why for answer in answers)


def status_of(answers: Sequence[Answer], *, found: bool) -> str:
    failed = sum(bool(answer.error) for answer in answers)
    if failed:
        return "failed" if failed == len(answers) and not found else "partial"
    return "ok" if found else "empty"
