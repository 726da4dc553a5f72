"""List what came before and after a memory in its own backend, oldest first."""

import argparse
import os

from memhooks.commands import _found
from memhooks.queries import listing, lookup
from memhooks.queries.scenes import scene_at

EXAMPLES = """\
memhooks timeline 1a2b3c4d
memhooks timeline k7m2x9qd --count 10"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", metavar="ID", help="as `search` lists it")
    parser.add_argument("--count", type=int, default=5, metavar="N", help="how many on each side (default: 5)")
    _found.add_format(parser)


def run(args: argparse.Namespace) -> int:
    centre, found = lookup.timeline(scene_at(os.getcwd()), args.id, args.count)
    as_json = listing.as_json(found, "summary")
    return _found.report(args, found, listing.rows(found.memories, centre=centre), as_json)
