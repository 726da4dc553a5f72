"""A pack on request: the pipeline with no ledger, waiting for the index, blame and slow servers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from memhooks.core.config import LOCAL, Settings
from memhooks.core.errors import MemHooksError
from memhooks.core.questions import Answer, Candidate
from memhooks.core.quoting import cut, inline, is_token, quote, size, token
from memhooks.core.repo import Repo
from memhooks.core.words import unique
from memhooks.recall import briefing
from memhooks.recall.ask import ask, failures, of_every_backend
from memhooks.recall.plan import plan
from memhooks.recall.render import HEADER, MAX_BYTES, MAX_MEMORIES, PREAMBLE, kind_of, render, source_name
from memhooks.recall.scene import Scene
from memhooks.recall.select import Selection, select
from memhooks.routing.route import Cue, Route
from memhooks_adapters.base import Memory

STATIC_HEADING = "## Memory Pack"
# Fenced, so that a runtime that expands `@path` in its instruction files takes none from a memory.
_STATIC_FRAME = f"{STATIC_HEADING}\n\n{PREAMBLE}\n\n```text\n{{}}\n```"
_ROOM_FOR_MARKERS = 100  # those that `pack --into` adds


@dataclass
class Pack:
    """`status` is ok, empty, partial (some backend could not be asked) or failed (none could)."""

    status: str
    memories: list[Memory]
    warnings: list[str]
    text: str = ""
    queries: Sequence[str] = ()

    def as_json(self) -> dict[str, Any]:
        """What `recall --format json` prints."""
        memories = [{"id": m.id} | m.fields() | {"tags": [*m.tags], "paths": [*m.paths]} for m in self.memories]
        return {
            "status": self.status,
            "text": self.text,
            "memories": memories,
            "queries": [*self.queries],
            "warnings": self.warnings,
        }


def recall(scene: Scene) -> Pack:
    answers, selection = _selected(scene)
    told = briefing.compose(briefing.statements(scene), answers, selection.answered)
    text, count = render(selection, [f"{HEADER}\n{PREAMBLE}", told], failures(answers), MAX_BYTES)
    return pack_of(scene, answers, selection.chosen[:count], text if count or told else "")


def static_pack(scene: Scene, min_score: float = 0, *, personal: bool = True) -> Pack:
    """A Markdown block, for a worker that cannot recall for itself. A memory with no score passes `min_score`."""

    def is_wanted(candidate: Candidate) -> bool:
        score, is_personal = candidate.memory.score, candidate.memory.source.startswith("personal/")
        return (score is None or score >= min_score) and (personal or not is_personal)

    answers, selection = _selected(scene, is_wanted)
    opening = [briefing.compose(briefing.statements(scene), answers, selection.answered)]
    if not selection.chosen:
        tried = "\n".join(map(inline, _queries_of(answers))) or "(no prompt, path or cue)"
        opening.insert(0, f"No memories. Queries tried:\n{cut(quote(tried), 3000)}")
    room = MAX_BYTES - _ROOM_FOR_MARKERS - size(_STATIC_FRAME)
    body, count = render(selection, opening, failures(answers), room, _static_heading)
    return pack_of(scene, answers, selection.chosen[:count], _STATIC_FRAME.format(body))


def unanswered_cues(repo: Repo, settings: Settings, route: Route) -> list[Cue]:
    """The route's cues that no backend can answer. Raises MemHooksError if one could not be asked."""
    scene = Scene(repo, settings, repo.root)
    scene.routes = {route.target: route}
    answers, selection = _selected(scene)
    if causes := failures(answers):
        raise MemHooksError("; ".join(causes))
    unanswered = {answer.question.request.query for answer in answers if answer.question.key not in selection.answered}
    return [cue for cue in route.cues if cue.text in unanswered]


def pack_of(scene: Scene, answers: Sequence[Answer], shown: Sequence[Candidate], text: str = "") -> Pack:
    status = "ok" if shown else "empty"
    if causes := failures(answers):
        status = "partial" if shown or not all(answer.error for answer in answers) else "failed"
    memories = [candidate.memory for candidate in shown]
    return Pack(status, memories, scene.warnings() + causes, text, _queries_of(answers))


def _selected(
    scene: Scene, is_wanted: Callable[[Candidate], bool] = lambda candidate: True
) -> tuple[list[Answer], Selection]:
    answers = ask(scene.repo, scene.settings, of_every_backend(scene.settings, plan(scene)))
    return answers, select(answers, MAX_MEMORIES, is_wanted)


def _queries_of(answers: Sequence[Answer]) -> list[str]:
    return unique(answer.question.request.query or answer.question.why for answer in answers)


def _static_heading(number: int, memory: Memory) -> str:
    name = memory.id[:12] if memory.type == "commit" else memory.id
    facts: Sequence[str] = (
        f"ID: {token(name if is_token(name) or memory.backend != LOCAL else memory.source)}",
        f"score: {'none' if memory.score is None else f'{memory.score:.2f}'}",
        f"source: {memory.backend}, {source_name(memory)}" if memory.source else f"source: {memory.backend}",
        f"date: {token(memory.date or 'none')}",
        *([f"status: {inline(memory.status)}"] if memory.status else []),
    )
    title = "" if memory.title in memory.text else "\n" + quote(inline(memory.title, 80))
    return f"{number}. [{kind_of(memory)}] {' | '.join(facts)}{title}"
