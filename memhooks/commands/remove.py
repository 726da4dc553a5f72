"""Drop a cue from the nearest MEMHOOKS.md. Letter case, spacing and a last question mark do not matter."""

import argparse

from memhooks.commands import _arguments
from memhooks.core.redact import printable
from memhooks.maintain.notes import remove_note

EXAMPLES = 'memhooks remove "Why are refunds never retried?" --path src/billing'


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.add_cue_arguments(parser)
    parser.add_argument("--dry-run", action="store_true", help="name the file and change nothing")


def run(args: argparse.Namespace) -> int:
    source = remove_note(*_arguments.read_cue_arguments(args), dry_run=args.dry_run)
    print(printable(f"{'Would remove it' if args.dry_run else 'Removed'} from {source}."))
    return 0
