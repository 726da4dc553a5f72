"""The `memhooks` command: dispatch only."""

import sys


def main(argv: list[str] | None = None) -> int:
    """Run one subcommand and return its exit status."""
    arguments = sys.argv[1:] if argv is None else argv
    # These two run after every tool call and must exit 0, so they bypass argparse: it is slow and exits 2.
    if not {"-h", "--help"}.intersection(arguments):
        if arguments[:1] == ["hook"]:
            from memhooks.commands import hook

            return hook.serve(arguments[1:])
        if arguments[:1] == ["event"]:
            from memhooks.commands import event

            return event.serve(arguments[1:])
    from memhooks.commands import _parser

    return _parser.dispatch(arguments)
