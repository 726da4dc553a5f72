"""Show what hooks cost here in the last week, which memories they brought, and which of those were used.

A memory counts as used if it was opened, or if its id stood in the agent's last words of a turn.
"""

import argparse
import json
import os
import shlex
from collections.abc import Iterator
from dataclasses import asdict

from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.core.redact import printable
from memhooks.queries import listing, lookup
from memhooks.queries.scenes import scene_at
from memhooks.queries.stats import MemoryUse, Week, last_week
from memhooks.recall.scene import Scene
from memhooks.routing.display import count

EXAMPLES = """\
memhooks stats
memhooks stats --format json    # with every memory"""

_MOST_SHOWN = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(args: argparse.Namespace) -> int:
    scene = scene_at(os.getcwd())
    week = last_week(scene.repo)
    print(json.dumps(asdict(week), indent=2) if args.format == "json" else printable("\n".join(_lines(scene, week))))
    return 0


def _lines(scene: Scene, week: Week) -> Iterator[str]:
    if not week.hooks:
        yield f"No hook has run here in the last {week.days} days. `memhooks doctor` checks the set-up."
        return
    memories = week.memories
    yield f"In the last {week.days} days:"
    yield f"  hooks     {week.hooks:,} ran, and {week.replies:,} said something"
    yield f"  tokens    about {week.tokens:,}"
    yield f"  time      {week.milliseconds / 1000:,.1f} s in all; the median hook took {week.median_milliseconds:,} ms"
    opened, cited = sum(use.opened for use in memories), sum(use.cited for use in memories)
    yield f"  memories  {len(memories):,} came; {opened:,} opened, {cited:,} cited"
    if week.out_of_budget:
        yield f"  budget    ran out in {count(week.out_of_budget, 'conversation')}"
    used, unused = [use for use in memories if use.opened or use.cited], [use for use in memories if use.unused]
    others = [use for use in memories if not (use.opened or use.cited or use.unused)]
    for heading, uses in (("Opened or cited", used), ("Keep coming unused", unused), ("Others that came", others)):
        if uses:
            yield f"\n{heading}:"
            yield from (_row(scene, use) for use in uses[:_MOST_SHOWN])
        if rest := uses[_MOST_SHOWN:]:
            yield f"  and {len(rest):,} more, which --format json lists"


def _row(scene: Scene, use: MemoryUse) -> str:
    marks = ", ".join(mark for mark in ("opened", "cited", "muted") if getattr(use, mark))
    row = "  ".join(filter(None, [f"{use.times:>4}×", use.ref, marks and f"[{marks}]", _title(scene, use.ref)]))
    return f"{row}\n         memhooks mute {shlex.quote(use.ref)}" if use.unused else row


def _title(scene: Scene, ref: str) -> str:
    """No server is asked for one."""
    try:
        return listing.excerpt(lookup.one(scene, f"{LOCAL}:{ref}"), "summary")
    except MemHooksError:
        return ""
