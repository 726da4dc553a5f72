"""Look through commits, records, stored memories and every connected server, and list what matches in brief.

With filters and no query, it lists the newest. Pass an id on to `timeline` or `show`.
"""

import argparse
import os
from typing import get_args

from memhooks.commands import _found
from memhooks.queries import listing, lookup
from memhooks.queries.scenes import scene_at

EXAMPLES = """\
memhooks search idempotency key
memhooks search retry --path src/billing --since 2025-01-01 --detail detailed
memhooks search --type decision"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words to look for")
    types = "commit, conversation, review, summary, observation, or a type that `remember` takes"
    parser.add_argument("--type", default="", help=types)
    parser.add_argument("--path", action="append", default=[], help="only about this file or directory (repeatable)")
    parser.add_argument("--since", default="", metavar="DATE", help="from this day on: 2025-03-14, 7d or 2w")
    parser.add_argument("--until", default="", metavar="DATE", help="up to and including this day")
    parser.add_argument("--limit", type=int, default=20, metavar="N", help="at most this many (default: 20)")
    parser.add_argument("--detail", choices=get_args(listing.Detail), default="summary")
    _found.add_format(parser)


def run(args: argparse.Namespace) -> int:
    scene = scene_at(os.getcwd(), args.path)
    query = " ".join(args.query)
    found = lookup.search(scene, query, type=args.type, since=args.since, until=args.until, limit=args.limit)
    as_json = listing.as_json(found, args.detail)
    return _found.report(args, found, listing.rows(found.memories, args.detail), as_json)
