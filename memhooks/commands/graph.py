"""List the files, symbols, technologies and hook files' entities that memories name together with one of them.

Each comes with some of those memories; pass an id on to `show`. With no entity, it lists the best connected.
"""

import argparse
import json
import os
import sys

from memhooks.commands import _found
from memhooks.core.redact import printable
from memhooks.queries.graph import graph, lines
from memhooks.queries.scenes import scene_at

EXAMPLES = """\
memhooks graph
memhooks graph billing/charge.py
memhooks graph Redis --limit 5 --format json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("entity", nargs="*", metavar="ENTITY", help="a file, symbol, technology or hook file's entity")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="at most this many (default: 20)")
    _found.add_format(parser)


def run(args: argparse.Namespace) -> int:
    found = graph(scene_at(os.getcwd()), " ".join(args.entity), args.limit)
    is_failed = found["status"] in ("unknown", "ambiguous")
    if args.format == "json":
        print(json.dumps(found, indent=2, ensure_ascii=False))
        return int(is_failed)
    for line in filter(None, [*found["warnings"], found["message"]]):
        print(f"memhooks: {printable(line)}", file=sys.stderr)
    more = found["total"] - len(found["neighbours"] or found["entities"])
    for line in [*lines(found), *[f"… and {more:,} more; --limit lists them."] * bool(more)]:
        print(printable(line), file=sys.stderr if is_failed else sys.stdout)
    return int(is_failed)
