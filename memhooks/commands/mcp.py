"""Serve recall, look-up and the store over MCP on standard input and output. An agent or editor starts this."""

import argparse
import os

from memhooks.core.errors import MemHooksError

EXAMPLES = """\
memhooks install claude --mcp    # registers it
memhooks mcp ~/src/shop          # for an editor that starts its servers outside the project"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", nargs="?", default=".", metavar="DIR", help="anywhere in the repository")


def run(args: argparse.Namespace) -> int:
    from memhooks.serve.mcp_server import build

    if not os.path.isdir(args.directory):
        raise MemHooksError(f"{args.directory}: no such directory")
    build(args.directory).run()
    return 0
