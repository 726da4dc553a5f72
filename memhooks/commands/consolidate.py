"""Merge stored memories that say nearly the same. It shows each merge, and asks before it changes a file.

Every distinct text, path and tag is kept. Memories that may contradict each other are shown and never merged, nor are
personal with shared ones.
"""

import argparse
import os
import shlex
import sys
import textwrap

from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.store import consolidation, undo
from memhooks.store.catalog import Stored

EXAMPLES = """\
memhooks consolidate --dry-run
memhooks consolidate --yes
memhooks consolidate --undo"""


def configure(parser: argparse.ArgumentParser) -> None:
    answer = parser.add_mutually_exclusive_group()
    answer.add_argument("--yes", "-y", action="store_true", help="make the merges without asking")
    answer.add_argument("--dry-run", action="store_true", help="only show them")
    answer.add_argument("--undo", action="store_true", help="bring back the memories of the last merges as they were")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    if args.undo:
        restored, refusals = undo.restore(repo)
        print(printable("\n".join([*refusals, f"Restored {restored} memories."])))
        return int(bool(refusals))
    plan = consolidation.plan(repo)
    for older, newer in plan.disputes:
        print(printable(_dispute(older, newer)))
    if not (merges := plan.merges):
        print("Nothing to merge.")
        return 0
    for merge in merges:
        print(printable(f"Merge {', '.join(one.id for one in merge.absorbed)} into {merge.kept.source}:"))
        print(textwrap.indent(printable(merge.content), "    "))
    counted = plan.counted()
    if args.yes or (not args.dry_run and _agrees(f"Merge {counted}? [y/N] ")):
        consolidation.apply(repo, merges)
        print(f"Merged {counted}. `memhooks consolidate --undo` takes that back.")
    else:
        print(f"Nothing was changed. `memhooks consolidate --yes` merges {counted}.")
    return 0


def _dispute(older: Stored, newer: Stored) -> str:
    lines = [f"{older.id} and {newer.id} may contradict each other, so they are not merged:"]
    lines += [textwrap.indent(f"{one.id}, {one.record.date}: {one.record.text}", "    ") for one in (older, newer)]
    options = ["--personal"] * newer.is_personal + ["--supersedes", older.id, "--supersedes", newer.id]
    return "\n".join([*lines, f'To replace both: memhooks remember "WHAT HOLDS NOW" {shlex.join(options)}', ""])


def _agrees(question: str) -> bool:
    """Only a person at a terminal is asked: a script's open pipe would hang us."""
    if not sys.stdin.isatty():
        return False
    print(question, end="", flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
