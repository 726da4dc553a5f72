"""The `memhooks` command: dispatch only."""

import gc
import os
import sys


def main(argv: list[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    # Containers often turn this on, and uv installs no bytecode: every hook would then compile all that it imports.
    sys.dont_write_bytecode = False
    arguments = sys.argv[1:] if argv is None else argv
    # These two run after every tool call and must exit 0, so they bypass argparse: it is slow and exits 2.
    if arguments[:1] in (["hook"], ["event"]) and not {"-h", "--help"}.intersection(arguments):
        return _serve(arguments) if argv else _serve_and_exit(arguments)
    from memhooks.commands._parser import dispatch

    return dispatch(arguments)


def _serve(arguments: list[str]) -> int:
    status: int = __import__(f"memhooks.commands.{arguments[0]}", fromlist=["serve"]).serve(arguments[1:])
    return status


def _serve_and_exit(arguments: list[str]) -> int:
    """With the short cuts that are open to a process that ends with its hook."""
    gc.disable()  # collecting would be a tenth of its time
    from memhooks.core import fastimport

    fastimport.install()
    from memhooks.core import glance

    glance.begin()
    status = _serve(arguments)
    # A hook buffers no output, so Python need not wind up, unless a thread is still stopping an MCP server.
    threading = sys.modules.get("threading")
    if not threading or sum(not thread.daemon for thread in threading.enumerate()) == 1:
        os._exit(status)
    return status
