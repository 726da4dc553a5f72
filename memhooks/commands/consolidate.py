"""Merge stored memories that say nearly the same. It shows each merge, and asks before it changes a file.

Every distinct text, path and tag is kept. Personal and shared memories are never merged with each other.
"""

import argparse
import os
import sys
import textwrap

from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.store import consolidation

EXAMPLES = """\
memhooks consolidate --dry-run
memhooks consolidate --yes"""


def configure(parser: argparse.ArgumentParser) -> None:
    answer = parser.add_mutually_exclusive_group()
    answer.add_argument("--yes", "-y", action="store_true", help="make the merges without asking")
    answer.add_argument("--dry-run", action="store_true", help="only show them")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    if not (merges := consolidation.plan(repo)):
        print("Nothing to merge.")
        return 0
    for merge in merges:
        print(printable(f"Merge {', '.join(one.id for one in merge.absorbed)} into {merge.kept.source}:"))
        print(textwrap.indent(printable(merge.content), "    "))
    counted = f"{sum(1 + len(merge.absorbed) for merge in merges)} memories into {len(merges)}"
    if args.yes or (not args.dry_run and _agrees(f"Merge {counted}? [y/N] ")):
        consolidation.apply(repo, merges)
        print(f"Merged {counted}.")
    else:
        print(f"Nothing was changed. `memhooks consolidate --yes` merges {counted}.")
    return 0


def _agrees(question: str) -> bool:
    """Only a person at a terminal is asked: a script's open pipe would hang us."""
    if not sys.stdin.isatty():
        return False
    print(question, end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
