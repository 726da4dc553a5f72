"""Draft a memory for the whole team from a conversation's excerpt or a personal memory.

The draft is a new file under .memhooks/memories/. Nothing is staged or committed: read it, edit it, then commit it.
"""

import argparse
import os
import sys

from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.local.records.reader import TYPES
from memhooks.store.sharing import share

EXAMPLES = """\
memhooks search --type conversation threads
memhooks share '2e84a70f#3'"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="an excerpt's or a personal memory's id, as `search` lists it")
    parser.add_argument("--type", choices=TYPES, help="by default its own, or `decision` for an excerpt")


def run(args: argparse.Namespace) -> int:
    draft, text = share(find_repo(os.curdir), args.id, args.type)
    print(printable(f"Drafted {draft.id} in {draft.source}:\n\n{text}\n"))
    print(f"Read it before you commit it. To drop it: memhooks forget {draft.id}")
    for note in draft.notes:
        print(f"memhooks: {printable(note)}", file=sys.stderr)
    return 0
