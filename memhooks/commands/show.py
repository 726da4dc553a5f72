"""Print memories in full, or any part of a folded output. The exit status is 1 if any of them cannot be had."""

import argparse
import os
import textwrap

from memhooks.commands import _found
from memhooks.queries import listing, outputs
from memhooks.queries.scenes import scene_at
from memhooks_adapters.base import Memory

EXAMPLES = """\
memhooks show k7m2x9qd 1a2b3c4d docs/adr/0001-integer-cents.md
memhooks show output-3f9a0c21be:40-80    # lines; c200-900 would be characters"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("ids", nargs="+", metavar="ID", help="as `search` lists it")
    _found.add_format(parser)


def run(args: argparse.Namespace) -> int:
    found = outputs.show(scene_at(os.getcwd()), args.ids)
    shown = "\n\n".join(map(_as_text, found.memories))
    return _found.report(args, found, filter(None, [shown]), listing.as_json(found)) or int(found.status == "partial")


def _as_text(memory: Memory) -> str:
    if outputs.is_output(memory):
        return memory.text  # bare, for `grep` or `jq` to read
    return f"{listing.heading(memory)}\n\n{textwrap.indent(memory.text, '    ')}"
