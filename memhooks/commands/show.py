"""Print memories in full. The exit status is 1 if any of them cannot be had."""

import argparse
import os
import textwrap

from memhooks.commands import _found
from memhooks.queries import listing, lookup
from memhooks.queries.scenes import scene_at

EXAMPLES = "memhooks show k7m2x9qd 1a2b3c4d docs/adr/0001-integer-cents.md"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as `search` lists it")
    _found.add_format(parser)


def run(args: argparse.Namespace) -> int:
    found = lookup.show(scene_at(os.getcwd()), args.ids)
    shown = "\n\n".join(f"{listing.heading(one)}\n\n{textwrap.indent(one.text, '    ')}" for one in found.memories)
    return _found.report(args, found, filter(None, [shown]), listing.as_json(found)) or int(found.status == "partial")
