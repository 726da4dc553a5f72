"""Bring the local index up to HEAD. Only new commits and changed Markdown records are read.

With `embeddings` in your config, this also downloads that model if need be, embeds what is new, and places
the decisions in your conversations on the files that they are closest to.
"""

import argparse
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from memhooks.core.config import Settings, load_settings
from memhooks.core.redact import printable
from memhooks.core.repo import Repo, find_repo
from memhooks.core.words import unique
from memhooks.local.source import Sources
from memhooks.routing.chain import route_for
from memhooks.routing.tree import hook_files

EXAMPLES = "memhooks index"


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    build_index(find_repo(os.getcwd()))
    return 0


def build_index(repo: Repo) -> None:
    with progress_bar("Indexing", "commits") as show:
        *most, last = Sources(repo).refresh(show)
    print(f"Indexed {', '.join(most)} and {last}.")
    settings = load_settings(repo)
    # Reading the hook files now caches them, so that no hook waits for the libraries that parse them.
    routes = [route_for(repo, source, sensitivities=settings.sensitivities) for source in hook_files(repo)]
    warnings = settings.warnings + [warning for route in routes for warning in route.warnings]
    if settings.values.get("embeddings"):
        warnings += _embed(repo, settings, unique(cue.text for route in routes for cue in route.cues))
    for line in unique(warnings):
        print(f"memhooks: {printable(line)}", file=sys.stderr)


def _embed(repo: Repo, settings: Settings, cues: list[str]) -> list[str]:
    """Returns the warnings. The cues are embedded too, so that no hook loads the model for one."""
    from memhooks.local.embeddings.building import build
    from memhooks.local.embeddings.choice import Choice, UnavailableError, warning

    choice = Choice(repo, settings)
    try:
        with progress_bar("Embedding", "memories") as show, progress_bar("Placing decisions", "texts") as placing:
            total, new, placed = build(choice, may_download=True, cues=cues, progress=show, placing_progress=placing)
    except UnavailableError as error:
        return [warning(error)]
    print(f"Embedded {total:,} of them ({new:,} new) with {choice.model}.")
    if placed:
        print(f"Placed {placed:,} decision{'s' * (placed != 1)} from your conversations on the closest files.")
    return []


@contextmanager
def progress_bar(label: str, unit: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    with tqdm(desc=label, unit=f" {unit}", leave=False, delay=0.2) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield show
