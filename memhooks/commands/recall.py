"""Print the pack that an agent would be given. It needs no hook file, and builds the index if that is missing."""

import argparse
import json
import os
import sys

from memhooks.commands import _targets
from memhooks.core.redact import printable
from memhooks.on_demand import scene_for
from memhooks.recall.asking import recall

EXAMPLES = """\
memhooks recall --prompt "retry failed payments" src/billing/charge.py:40-80
memhooks recall --format json src/billing"""


def configure(parser: argparse.ArgumentParser) -> None:
    _targets.add_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(args: argparse.Namespace) -> int:
    scene = scene_for(args.prompt, args.paths, os.getcwd(), args.role)
    pack = recall(scene, args.prompt)
    if args.format == "json":
        print(json.dumps(pack.as_json(), indent=2, ensure_ascii=False))
    elif pack.text:
        print(pack.text)
    if args.format == "text" or pack.status == "failed":
        for line in pack.warnings + ["nothing to recall"] * (pack.status == "empty" and not pack.text):
            print(f"memhooks: {printable(line)}", file=sys.stderr)
    return int(pack.status == "failed")
