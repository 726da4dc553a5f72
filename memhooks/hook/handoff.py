"""What an agent was doing before its context was compacted, told from the ledger with no model."""

from __future__ import annotations

from memhooks.core.quoting import inline, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.hook.ledger import Ledger
    from memhooks.recall.scene import Scene

HEADING = "## Context restored after compaction"


def handoff(scene: Scene, ledger: Ledger) -> str:
    """Recent prompts, files and hook files; empty if the conversation had none."""
    files = {scene.repo.relative(path): edited for path, edited in reversed(ledger.files.items())}
    lists = {
        "Edited": [path for path, edited in files.items() if path and edited],
        "Read": [path for path, edited in files.items() if path and not edited],
        "Hook files": sorted({source for route in scene.routes.values() for source in route.sources}),
    }
    if not (ledger.prompts or lists["Edited"] or lists["Read"]):
        return ""
    lines = [HEADING]
    if ledger.prompts:
        lines += ["Recent prompts, oldest first:", *(quote(inline(prompt, 240)) for prompt in ledger.prompts)]
    for label, paths in lists.items():
        if paths:
            lines += [f"{label}:", quote(inline(", ".join(paths), 300))]
    return "\n".join(lines)
