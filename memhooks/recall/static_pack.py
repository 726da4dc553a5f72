"""A pack as a Markdown block, for a worker that cannot recall for itself."""

from collections.abc import Sequence

from memhooks.core.quoting import cut, inline, quote, size
from memhooks.queries import packs
from memhooks.recall import briefing, render
from memhooks.recall.render import Pack
from memhooks.recall.scene import Scene
from memhooks.recall.select import fuse
from memhooks_adapters.base import Memory

HEADING = "## Memory Pack"
# Leaves room for the markers that `pack --into` adds.
_ROOM = render.MAX_BYTES - 100


def static_pack(scene: Scene, prompt: str, min_score: float = 0, *, personal: bool = True) -> Pack:
    """A memory with no score passes `min_score`, since its backend has already judged it relevant."""
    answers = packs.ask(scene, packs.plan(scene, prompt))
    fused = fuse(answers)
    finds = [
        find
        for find in fused.finds
        if (find.memory.score is None or find.memory.score >= min_score)
        and (personal or not find.memory.source.startswith("personal/"))
    ][: render.MAX_MEMORIES]
    queries, failures = packs.queries_of(answers), packs.failures(answers)
    opening = briefing.about_scene(scene, answers, fused.answered)
    if not finds:
        tried = "\n".join(map(inline, queries)) or "(no prompt, path or cue)"
        opening = "\n\n".join(filter(None, [f"No memories. Queries tried:\n{cut(quote(tried), 3000)}", opening]))
    # Fenced, so that a runtime that expands `@path` in its instruction files takes none from a memory.
    frame = f"{HEADING}\n\n{render.PREAMBLE}\n\n```text\n{{}}\n```"
    body, count = render.compose([opening], finds, fused.excluded, failures, _ROOM - size(frame), _heading)
    memories = [find.memory for find in finds[:count]]
    status = packs.status_of(answers, found=bool(count))
    return Pack(status, frame.format(body), memories, queries, scene.warnings() + failures)


def _heading(number: int, memory: Memory) -> str:
    title = inline(memory.title or memory.text.strip().partition("\n")[0], 80)
    facts: Sequence[str] = (
        f"ID: {inline(memory.id[:12] if memory.type == 'commit' else memory.id)}",
        f"score: {'none' if memory.score is None else f'{memory.score:.2f}'}",
        f"source: {inline(f'{memory.backend}, {memory.source}' if memory.source else memory.backend)}",
        f"date: {inline(memory.date or 'none', 30)}",
        *([f"status: {inline(memory.status)}"] if memory.status else []),
    )
    return f"{number}. [{inline(memory.type or 'memory', 30)}] {title}\n   {' | '.join(facts)}"
