"""Let a muted memory come again. `memhooks mute` lists them."""

import argparse
import os

from memhooks.core.redact import printable
from memhooks.queries import muting
from memhooks.queries.scenes import scene_at

EXAMPLES = "memhooks unmute 1a2b3c4d"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="+", metavar="ID", help="one id, as `mute` takes or lists it")


def run(args: argparse.Namespace) -> int:
    ref = muting.unmute(scene_at(os.getcwd()), " ".join(args.id))
    print(printable(f"Unmuted {ref}."))
    return 0
