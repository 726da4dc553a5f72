"""Drop a cue from the nearest MEMHOOKS.md. Letter case, spacing and a last question mark do not matter."""

import argparse

from memhooks.commands import _places
from memhooks.core.redact import printable
from memhooks.maintain.notes import remove_note

EXAMPLES = 'memhooks remove "Why are refunds never retried?" --path src/billing'


def configure(parser: argparse.ArgumentParser) -> None:
    _places.add_cue_arguments(parser)


def run(args: argparse.Namespace) -> int:
    print(printable(f"Removed from {remove_note(*_places.read_cue_arguments(args))}."))
    return 0
