"""Drop the anchors whose files are gone from the hook files. One whose file git saw renamed follows it."""

import argparse
import os

from memhooks.commands import _arguments
from memhooks.core.errors import MemHooksError
from memhooks.core.redact import scrub
from memhooks.core.repo import find_repo
from memhooks.core.words import unique
from memhooks.maintain.dead_anchors import prune
from memhooks.routing.chain import chain
from memhooks.routing.tree import hook_files

EXAMPLES = """\
memhooks prune
memhooks prune src/billing --dry-run"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", metavar="PATH", help="only the hook files that cover this path or lie in it")
    parser.add_argument("--all", action="store_true", help="every hook file of the repository, as without PATH")
    parser.add_argument("--dry-run", action="store_true", help="list the dead anchors and change nothing")


def run(args: argparse.Namespace) -> int:
    repo, path = _arguments.locate(args.path) if args.path else (find_repo(os.getcwd()), "")
    path = "" if args.all else path
    verb = "would drop" if args.dry_run else "dropped"
    count, refusals = 0, []
    for source in unique([*chain(repo, path)[-1:], *hook_files(repo, path)]):
        try:
            for anchor in prune(repo, source, dry_run=args.dry_run):
                count += 1
                print(scrub(f"{source}: {verb} {anchor.path}" + f", now {anchor.renamed_to}" * bool(anchor.renamed_to)))
        except MemHooksError as error:
            refusals.append(str(error))
    if refusals:
        raise MemHooksError("; ".join(refusals))
    if not count:
        print("No dead anchors.")
    return 0
