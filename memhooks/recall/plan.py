"""What a scene asks of memory: its cues, its pages, and what bears on the task."""

from __future__ import annotations

import time

from memhooks.core.words import unique
from memhooks.recall.scene import is_within
from memhooks_adapters.base import Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any

    from memhooks.core.event import Span
    from memhooks.recall.scene import Scene
    from memhooks.routing.route import Cue, Item, Route
    from memhooks_adapters.base import Memory

_ANSWERS_PER_CUE = 3
_MAX_CUES = 40
_RECENT_DAYS = 7
_RECENT_MEMORIES = 5
_UNSET_PRIORITY = 0.5


class Question:
    """A request that every backend is asked, and how much of each answer we keep.

    `request.options` holds every backend's options by name, until `remote` picks out one backend's own.
    """

    __slots__ = ("cue", "depth", "key", "request", "why", "withheld")

    def __init__(
        self, request: Request, key: str, why: str, depth: int, cue: Cue | None = None, withheld: Sequence[str] = ()
    ) -> None:
        # Excluded and repeated memories drop out later, so ask for more than we keep.
        self.request = request.replace(limit=2 * depth + 2)
        self.key = f"{request.kind} {_banks(request.bank, request.options)} {key}"  # equal: not worth asking twice
        self.why = why
        self.depth = depth
        self.cue = cue
        self.withheld = withheld  # excludes from hook files that may not be used: they filter, but are never sent


class Answer:
    """One backend's reply to one question. With `error` it could not be asked; with `delay`, not fully yet."""

    __slots__ = ("backend", "delay", "error", "memories", "question")

    def __init__(
        self, backend: str, question: Question, memories: Sequence[Memory] = (), *, error: str = "", delay: str = ""
    ) -> None:
        self.backend = backend
        self.question = question
        self.memories = memories
        self.error = error
        self.delay = delay


def from_routes(scene: Scene, prompt: str) -> list[Question]:
    """The pages, then the cues: highest priority first and, among equals, the most local."""
    pages: dict[str, Question] = {}
    cues: dict[str, Question] = {}
    withheld = _withheld(scene)
    for route in scene.routes.values():
        for name, why in _page_names(route):
            request = _request([route]).replace(kind="page", query=name)
            question = Question(request, name, why, 1, withheld=withheld)
            pages.setdefault(question.key, question)
        for cue in route.cues:
            question = _from_cue(scene, route, cue, prompt, withheld)
            first = cues.setdefault(question.key, question).request
            first.exclude = tuple(unique([*first.exclude, *cue.exclude]))
    return [*pages.values(), *sorted(cues.values(), key=_urgency)[:_MAX_CUES]]


def about_task(
    scene: Scene, prompt: str, paths: Mapping[str, Sequence[Span]], anchors: Sequence[str], depth: int
) -> list[Question]:
    """Paths with the same bank and excludes share a question, so that a commit that touches several is ranked whole."""
    if not (prompt or paths or anchors):
        return []
    groups: dict[tuple[str, ...], list[str]] = {}
    for path in [*paths] or scene.routes:
        route = scene.routes[path]
        exclude = _texts([route.exclude]) if paths else []
        groups.setdefault((_banks(route.bank, route.backends), *exclude), []).append(path)
    questions = []
    for group in groups.values():
        own = {path: paths[path] for path in group if path in paths}
        request = _request([scene.routes[path] for path in group])
        request = request.replace(kind="task", query=prompt, prompt=prompt, paths=own, anchors=anchors)
        why = ", ".join(own) or ("the prompt" if prompt else "recent edits")
        key = f"{own} {prompt} {'' if prompt else anchors}"
        questions.append(Question(request, key, why, depth, withheld=_withheld(scene)))
    return questions


def about_recent(scene: Scene) -> list[Question]:
    """What happened in the project lately; worth asking once a day."""
    now = time.time()
    request = _request([*scene.routes.values()][:1]).replace(kind="recent", since=now - _RECENT_DAYS * 86_400)
    why = f"last {_RECENT_DAYS} days"
    return [Question(request, str(now // 86_400), why, _RECENT_MEMORIES, withheld=_withheld(scene))]


def _page_names(route: Route) -> list[tuple[str, str]]:
    """Each with its reason. Hindsight's mental models are pages too."""
    pages = [(page.text, f"knowledge page of {page.source}") for page in route.knowledge_pages]
    models = route.backends.get("hindsight", {}).get("mental_models") or []
    pages += [(str(name), "mental model") for name in (models if isinstance(models, list) else [models])]
    return pages[:_MAX_CUES]


def _from_cue(scene: Scene, route: Route, cue: Cue, prompt: str, withheld: Sequence[str]) -> Question:
    folder = cue.source.rpartition("/")[0]
    paths = [path for path in scene.paths if path and is_within(path, folder)] or filter(None, [folder])
    request = Request(
        cue.text,
        kind="cue",
        prompt=prompt,
        paths=dict.fromkeys(paths, ()),
        entities=[*cue.entities, *cue.resources],
        tags=cue.tags,
        exclude=cue.exclude,
        bank=route.bank,
        options=cue.backends,
    )
    return Question(request, cue.text, f'cue "{cue.text}"', _ANSWERS_PER_CUE, cue, withheld)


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


def _banks(bank: str | None, options: Mapping[str, Any]) -> str:
    """Equal where the hook files pick the same bank on every backend."""
    return " ".join([str(bank), *(f"{name}={table['bank']}" for name, table in options.items() if "bank" in table)])


def _withheld(scene: Scene) -> list[str]:
    routes = [route for route in scene.routes.values() if route.withheld]
    return [item.text for route in routes for item in route.exclude if item.source in route.withheld]


def _texts(lists: Iterable[list[Item]]) -> list[str]:
    return unique(item.text for items in lists for item in items)


def _urgency(question: Question) -> tuple[float, int]:
    assert question.cue
    priority = question.cue.priority
    return -(_UNSET_PRIORITY if priority is None else priority), -question.cue.source.count("/")
