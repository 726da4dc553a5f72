"""Stop one memory from coming in hooks, packs and warnings, for you and in this project. With no id, list the mutes.

Nothing is deleted: `search` and `show` still find it. A conversation's id mutes all of its excerpts.
"""

import argparse
import os
import shlex

from memhooks.core.errors import MemHooksError
from memhooks.core.redact import printable
from memhooks.queries import listing, muting
from memhooks.queries.scenes import scene_at
from memhooks.recall import mutes

EXAMPLES = """\
memhooks mute 1a2b3c4d
memhooks mute mem0:7f9c2e
memhooks mute"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="*", metavar="ID", help="one id, as a pack, a warning, `search` or `stats` has it")


def run(args: argparse.Namespace) -> int:
    scene = scene_at(os.getcwd())
    if not args.id:
        return _list(mutes.Mutes(scene.repo))
    entry, memory = muting.mute(scene, " ".join(args.id))
    what = f": {listing.excerpt(memory, 'summary')}" if memory else f", though {entry.backend} did not confirm that id."
    print(printable(f"Muted {entry.ref}{what}\nTo undo it: memhooks unmute {shlex.quote(entry.ref)}"))
    return 0


def _list(muted: mutes.Mutes) -> int:
    for entry in muted.entries:
        print(printable(f"{entry['date']}  {entry['ref']}"))
    if muted.faults:
        raise MemHooksError("; ".join(muted.faults))
    if not muted.entries:
        print("Nothing is muted here.")
    return 0
