"""Delete a stored memory, a kept conversation or a folded output.

Commits, decision records and a server's memories are never touched.
An excerpt's id stands for its whole conversation, which no later import or capture brings back.
The id of a summary or an observation deletes all that was written about its conversation, which stays.
"""

import argparse
import os

from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.store.memories import forget

EXAMPLES = "memhooks forget k7m2x9qd"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="its whole id, as `search` lists it, or its file")


def run(args: argparse.Namespace) -> int:
    print(printable("\n".join(forget(find_repo(os.curdir), args.id))))
    return 0
