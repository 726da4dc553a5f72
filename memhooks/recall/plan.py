"""Step one: what a scene asks of memory. That is its cues, its pages, and what bears on the task."""

from __future__ import annotations

import time

from memhooks.core import prompts
from memhooks.core.questions import Question, banks_key
from memhooks.core.quoting import token
from memhooks.core.words import unique
from memhooks.recall.scene import is_within
from memhooks_adapters.base import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, Literal, TypeAlias

    from memhooks.core.event import Span
    from memhooks.recall.scene import Scene
    from memhooks.routing.route import Cue, Item, Route

    Occasion: TypeAlias = Literal["request", "start", "prompt", "read", "edit"]  # all but the first are a hook's

# How far down a ranking each looks. An edit looks past its pack, since the read before it took the best.
_DEPTHS = {"request": 10, "prompt": 10, "read": 3, "edit": 8}
_ANSWERS_PER_CUE = 3
_CARRIED_ON = 3  # with no prompt to weigh them against, the gate lets through all that touched an anchor
_MAX_CUES = 40
_RECENT_DAYS = 7
_RECENT_MEMORIES = 5
_MAX_RULES = 60
_UNSET_PRIORITY = 0.5


def plan(
    scene: Scene,
    occasion: Occasion = "request",
    paths: Mapping[str, Sequence[Span]] | None = None,
    *,
    with_recent: bool = False,
) -> list[Question]:
    """The questions, most urgent first. `paths` narrows the scene's to the lines that are new. Nothing is changed."""
    paths = scene.named_paths() if paths is None else paths
    questions = _about_rules(scene) if occasion in ("start", "prompt") or with_recent else []
    questions += _about_recent(scene) if occasion == "start" or with_recent else []
    questions += _about_failure(scene) if scene.failure else []
    if occasion != "start":
        if paths or occasion == "request" or prompts.has_subject(scene.prompt):
            questions += _about_task(scene, scene.task, paths, scene.anchors, _DEPTHS[occasion])
        if scene.unseen_anchors and prompts.carries_on(scene.prompt):
            questions += _about_task(scene, "", {}, scene.unseen_anchors, _CARRIED_ON)
        questions += _from_routes(scene)
    for question in questions:
        request = question.request
        request.unasked = occasion != "request"
        request.limit = 2 * question.depth + 2  # the gate will drop some, and others have been given already
    return [*{question.key: question for question in questions}.values()]


def _from_routes(scene: Scene) -> list[Question]:
    """The pages, then the cues: highest priority first and, among equals, the most local."""
    pages: dict[str, Question] = {}
    cues: dict[str, tuple[Cue, Question]] = {}
    withheld = _withheld(scene)
    for route in scene.routes.values():
        for name, source in _page_names(route):
            why = f"knowledge page of {token(source)}" if source else "mental model"
            question = Question(_request([route]).replace(kind="page", query=name), name, why, 1, source, withheld)
            pages.setdefault(question.key, question)
        for cue in route.cues:
            question = _from_cue(scene, route, cue, withheld)
            first = cues.setdefault(question.key, (cue, question))[1].request
            first.exclude = tuple(unique([*first.exclude, *cue.exclude]))
    urgent = sorted(cues.values(), key=lambda pair: _urgency(pair[0]))[:_MAX_CUES]
    return [*pages.values(), *(question for _, question in urgent)]


def _about_task(
    scene: Scene, prompt: str, paths: Mapping[str, Sequence[Span]], anchors: Sequence[str], depth: int
) -> list[Question]:
    """Paths with the same bank and excludes share a question, so that a commit that touches several is ranked whole."""
    if not (prompt or paths or anchors):
        return []
    groups: dict[tuple[str, ...], list[str]] = {}
    for path in [*paths] or scene.routes:
        route = scene.routes[path]
        exclude = _texts([route.exclude]) if paths else []
        groups.setdefault((banks_key(route.bank, route.backends), *exclude), []).append(path)
    questions = []
    for group in groups.values():
        own = {path: paths[path] for path in group if path in paths}
        request = _request([scene.routes[path] for path in group])
        request = request.replace(kind="task", query=prompt, prompt=prompt, paths=own, anchors=anchors)
        why = ", ".join(map(token, own)) or ("the prompt" if prompt else "recent edits")
        key = f"{own} {prompt} {'' if prompt else anchors}"
        questions.append(Question(request, key, why, depth, withheld=_withheld(scene)))
    return questions


def _about_recent(scene: Scene) -> list[Question]:
    """What happened in the project lately; worth asking once a day."""
    now = time.time()
    request = _request([*scene.routes.values()][:1]).replace(kind="recent", since=now - _RECENT_DAYS * 86_400)
    why = f"last {_RECENT_DAYS} days"
    return [Question(request, str(now // 86_400), why, _RECENT_MEMORIES, withheld=_withheld(scene))]


def _about_rules(scene: Scene) -> list[Question]:
    """A ledger settles this once, and again after a compaction. A prompt stands in where there was no start."""
    request = _request([*scene.routes.values()][:1]).replace(kind="standing", bank=None, options={})
    return [Question(request, "", "a standing rule", _MAX_RULES, withheld=_withheld(scene))]


def _about_failure(scene: Scene) -> list[Question]:
    request = _request([*scene.routes.values()]).replace(kind="failure", query=scene.failure)
    return [Question(request, scene.failure, "the same failure", 1, withheld=_withheld(scene))]


def _page_names(route: Route) -> list[tuple[str, str]]:
    """Each with its hook file, where that is known. Hindsight's mental models are pages too."""
    pages = [(page.text, page.source) for page in route.knowledge_pages]
    models = route.backends.get("hindsight", {}).get("mental_models") or []
    pages += [(str(name), "") for name in (models if isinstance(models, list) else [models])]
    return pages[:_MAX_CUES]


def _from_cue(scene: Scene, route: Route, cue: Cue, withheld: Sequence[str]) -> Question:
    folder = cue.source.rpartition("/")[0]
    paths = [path for path in scene.paths if path and is_within(path, folder)] or filter(None, [folder])
    request = Request(
        cue.text,
        kind="cue",
        prompt=scene.task,
        paths=dict.fromkeys(paths, ()),
        entities=[*cue.entities, *cue.resources],
        tags=cue.tags,
        exclude=cue.exclude,
        bank=route.bank,
        options=cue.backends,
    )
    return Question(request, cue.text, f'cue "{cue.text}"', _ANSWERS_PER_CUE, cue.source, withheld)


def _request(routes: Sequence[Route]) -> Request:
    """What several routes say together. Whatever one of them excludes is excluded."""
    options: dict[str, Any] = {}
    for route in routes:
        options.update(route.backends)
    return Request(
        entities=_texts(route.entities + route.resources for route in routes),
        tags=_texts(route.tags for route in routes),
        exclude=_texts(route.exclude for route in routes),
        bank=routes[0].bank if routes else None,
        options=options,
    )


def _withheld(scene: Scene) -> list[str]:
    routes = [route for route in scene.routes.values() if route.withheld]
    return [item.text for route in routes for item in route.exclude if item.source in route.withheld]


def _texts(lists: Iterable[list[Item]]) -> list[str]:
    return unique(item.text for items in lists for item in items)


def _urgency(cue: Cue) -> tuple[float, int]:
    return -(_UNSET_PRIORITY if cue.priority is None else cue.priority), -cue.source.count("/")
