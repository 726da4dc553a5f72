"""Look-up in three steps: search for ids, see what came around one, and read those that matter."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from memhooks.core.config import LOCAL, load_settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.redact import printable, scrub
from memhooks.core.repo import find_repo
from memhooks.core.words import unique
from memhooks.queries.packs import failures, status_of
from memhooks.recall import lookup
from memhooks.recall.plan import Answer
from memhooks.recall.scene import Scene
from memhooks.routing.exclude import excluded_by
from memhooks_adapters.base import Memory, Request

MAX_LIMIT = 1000
_EVERYTHING = 1 << 30
_AGE = re.compile(r"(\d{1,4})([dw])")


@dataclass
class Found:
    status: str  # as a pack's
    memories: list[Memory]
    warnings: list[str] = field(default_factory=list)

    def as_json(self, text_of: Callable[[Memory], str] = lambda memory: memory.text) -> dict[str, Any]:
        """`ref` is what `timeline` and `show` take."""
        listed = [{"ref": ref_of(one), **one.fields(), "text": text_of(one)} for one in self.memories]
        return {"status": self.status, "memories": listed, "warnings": self.warnings}


def ref_of(memory: Memory) -> str:
    """A memory's id as it is typed."""
    if memory.backend != LOCAL:
        return f"{memory.backend}:{memory.id}"
    return memory.id[:8] if memory.type == "commit" and memory.source.startswith("commit ") else memory.id


def scene_at(cwd: str, paths: Sequence[str] = ()) -> Scene:
    """Where the caller stands, which is the first route, and the paths that a search is limited to."""
    repo = find_repo(cwd)
    scene = Scene(repo, load_settings(repo), cwd)
    scene.add_route(repo.relative(cwd) or "")
    for path in paths:
        if (name := repo.relative(os.path.join(cwd, path))) is None:
            raise UsageError(f"{path} is not in the work tree at {repo.root}")
        scene.paths[name] = []
        scene.add_route(name)
    return scene


def search(scene: Scene, query: str, *, type: str = "", since: str = "", until: str = "", limit: int = 20) -> Found:
    """The best matches in the scene's paths, the backends taking turns. With no query, the newest."""
    if not 1 <= limit <= MAX_LIMIT:
        raise UsageError(f"the limit must be from 1 to {MAX_LIMIT}")
    first, last = _day(since), _day(until)
    if first and last and first > last:
        raise UsageError(f"the dates end on {last}, before they start on {first}")
    kind = type.strip().lower().replace("-", "_")

    def passes(memory: Memory) -> bool:
        is_in_time = str(first or "") <= (memory.date or "") <= str(last or date.max) and bool(memory.date)
        return bool(memory.text.strip()) and kind in ("", memory.type) and (is_in_time or not (first or last))

    request = _place(scene).replace(
        query=scrub(query).strip(),
        paths={path: () for path in scene.paths if path},
        since=first and datetime.combine(first, time.min, UTC).timestamp(),
        until=last and datetime.combine(last, time.max, UTC).timestamp(),
        limit=_EVERYTHING if kind or first or last else 2 * limit,  # some will drop out below
    )
    if query.strip() and not request.query:
        raise UsageError("all of the query is <private>, so nothing can be asked")
    answers = lookup.search(scene.repo, scene.settings, request)
    ranked = [pair for answer in answers for pair in enumerate(filter(passes, _stamped([answer])))]
    memories = [memory for _, memory in sorted(ranked, key=lambda pair: pair[0])]
    if not request.query:
        memories.sort(key=lambda memory: memory.date or "", reverse=True)
    return _without_excluded(scene, answers, memories, limit)


def timeline(scene: Scene, ref: str, count: int = 5) -> tuple[Memory, Found]:
    """That memory, and it among up to `count` on each side from its own backend, oldest first."""
    if not 0 <= count <= MAX_LIMIT:
        raise UsageError(f"the count must be from 0 to {MAX_LIMIT}")
    centre = _one(scene, ref)
    answers = lookup.around(scene.repo, scene.settings, centre.id, count, centre.backend, _place(scene))
    if not (memories := _stamped(answers)):
        causes = failures(answers) or [f"{centre.backend} does not say what came before and after a memory"]
        return centre, Found("partial", [centre], causes)
    return centre, _without_excluded(scene, answers, memories, _EVERYTHING, spared=centre.id)


def show(scene: Scene, refs: Sequence[str]) -> Found:
    """Each of these in full. One that cannot be had is a warning, and costs none of the others."""
    memories, warnings = [], []
    for ref in unique(refs):
        try:
            memories.append(_one(scene, ref))
        except MemHooksError as error:
            warnings.append(str(error))
    return Found("failed" if not memories else "partial" if warnings else "ok", memories, warnings)


def _one(scene: Scene, ref: str) -> Memory:
    """`BACKEND:ID`, or a bare id, which the servers are asked for only if it is not a local one."""
    ref, backends = printable(ref).strip(), scene.settings.backends
    prefix, _, rest = ref.partition(":")
    tries = [(prefix, rest)] if rest and prefix in backends else [(name, ref) for name in backends if ref]
    causes = []
    for backend, name in sorted(tries, key=lambda pair: pair[0] != LOCAL):
        answers = lookup.get(scene.repo, scene.settings, name, backend, _place(scene))
        if memories := _stamped(answers):
            return memories[0]
        causes += failures(answers)
    raise MemHooksError("; ".join(causes) or f"no memory has the id {ref}; `search` lists ids")


def _place(scene: Scene) -> Request:
    """The bank of where the caller stands, so that the three steps all read one bank."""
    route = next(iter(scene.routes.values()))
    picks = {name: options for name, options in route.backends.items() if isinstance(options, dict)}
    return Request(
        bank=route.bank, options={name: {"bank": picks[name]["bank"]} for name in picks if "bank" in picks[name]}
    )


def _stamped(answers: Sequence[Answer]) -> list[Memory]:
    for answer in answers:
        for memory in answer.memories:
            memory.backend = answer.backend
    return [memory for answer in answers for memory in answer.memories]


def _without_excluded(
    scene: Scene, answers: Sequence[Answer], memories: list[Memory], limit: int, spared: str = ""
) -> Found:
    entries = unique(item.text for route in scene.routes.values() for item in route.exclude)
    kept: list[Memory] = []
    excluded = 0
    for memory in memories:
        if len(kept) == limit:
            break
        record_path = memory.source if memory.backend == LOCAL and memory.type != "commit" else None
        if memory.id != spared and excluded_by(entries, memory.text, memory.tags, record_path):
            excluded += 1
        else:
            kept.append(memory)
    warnings = scene.warnings() + failures(answers) + [f"{excluded} left out by `exclude`"] * bool(excluded)
    return Found(status_of(answers, found=bool(kept)), kept, warnings)


def _day(text: str) -> date | None:
    if not (text := text.strip()):
        return None
    if age := _AGE.fullmatch(text):
        return datetime.now(UTC).date() - timedelta(days=int(age[1]) * (7 if age[2] == "w" else 1))
    try:
        return datetime.fromisoformat(text).date()
    except ValueError:
        raise UsageError(f"{text} is not a date; write it as 2025-03-14, or as an age such as 7d or 2w") from None
