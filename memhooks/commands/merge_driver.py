"""Merge two versions of a hook file into OURS: cues and anchors as sets, and the rest as git would.

`init` and `install` tell git to call this. It prints `merged`, or `conflicts` and exits 1.
"""

import argparse
import os
from pathlib import Path

from memhooks.core.files import write_atomic
from memhooks.core.repo import find_repo
from memhooks.maintain.merge_driver import CONFLICTS, MERGED, merge

EXAMPLES = "memhooks merge-driver base.md ours.md theirs.md"


def configure(parser: argparse.ArgumentParser) -> None:
    for name in ("base", "ours", "theirs"):
        parser.add_argument(name, type=Path, metavar=name.upper())
    parser.add_argument("--marker-size", type=int, default=7, metavar="N", help="the length of conflict markers")


def run(args: argparse.Namespace) -> int:
    base, ours, theirs = (path.read_bytes() for path in (args.base, args.ours, args.theirs))
    merged = merge(find_repo(os.getcwd()), base, ours, theirs, args.marker_size)
    write_atomic(str(args.ours), merged.data)
    print(MERGED if merged.is_clean else CONFLICTS)
    return int(not merged.is_clean)
