"""Let a muted memory come again. `memhooks mute` lists them."""

import argparse
import os
from contextlib import suppress

from memhooks.core.errors import MemHooksError
from memhooks.core.redact import printable
from memhooks.queries import names
from memhooks.queries.scenes import scene_at
from memhooks.recall import mutes

EXAMPLES = "memhooks unmute 1a2b3c4d"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("id", nargs="+", metavar="ID", help="one id, as `mute` takes or lists it")


def run(args: argparse.Namespace) -> int:
    scene = scene_at(os.getcwd())
    ref = names.as_typed(scene, " ".join(args.id))
    muted = mutes.Mutes(scene.repo)
    # The list comes first, since the memory may be gone by now.
    if not any(ref in (mute["ref"], mute["id"]) for mute in muted.entries):
        with suppress(MemHooksError):
            ref = names.identify(scene, ref)[0].ref
    if not (dropped := mutes.drop(scene.repo, lambda mute: ref in (mute["ref"], mute["id"]))):
        cause = "is muted with its whole conversation" if muted.has(ref) else "is not muted"
        raise MemHooksError("; ".join(muted.faults) or f"{ref} {cause}; `memhooks mute` lists the mutes")
    print(printable(f"Unmuted {dropped[0]['ref']}."))
    return 0
