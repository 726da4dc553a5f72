"""Serve a page on this machine alone: the route and pack for any path, search, the graph, recent hooks and stats.

It changes nothing but your mutes. Ctrl-C stops it.
"""

import argparse
import os
import sys

from memhooks.core.errors import UsageError
from memhooks.core.repo import find_repo

EXAMPLES = """\
memhooks view
memhooks view --port 8420 --no-browser    # to reach it through `ssh -L`"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=0, help="default: any free one")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> int:
    from memhooks.serve import desktop, viewer

    if not 0 <= args.port <= 65_535:
        raise UsageError("--port must be from 0 to 65535")
    with viewer.listen(args.port) as listener:
        address = f"http://{viewer.LOOPBACK}:{listener.getsockname()[1]}/"
        print(f"Serving {address} until Ctrl-C.", flush=True)
        if not args.no_browser and sys.stdout.isatty():
            desktop.browse(address)
        viewer.serve(find_repo(os.curdir).root, listener)
    return 0
