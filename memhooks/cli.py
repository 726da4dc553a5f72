"""The `memhooks` command: dispatch only."""

import gc
import sys


def main(argv: list[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    # Containers often turn this on, and uv installs no bytecode: every hook would then compile all that it imports.
    sys.dont_write_bytecode = False
    arguments = sys.argv[1:] if argv is None else argv
    # These two run after every tool call and must exit 0, so they bypass argparse: it is slow and exits 2.
    if arguments[:1] in (["hook"], ["event"]) and not {"-h", "--help"}.intersection(arguments):
        gc.disable()  # the process is about to end, and collecting would be a tenth of its time
        status: int = __import__(f"memhooks.commands.{arguments[0]}", fromlist=["serve"]).serve(arguments[1:])
        gc.freeze()
        return status
    from memhooks.commands._parser import dispatch

    return dispatch(arguments)
