"""Print the pack that an agent would be given. It needs no hook file, and builds the index if that is missing."""

import argparse
import json
import os
import sys

from memhooks.commands import _arguments
from memhooks.core.redact import printable
from memhooks.queries.packs import recall
from memhooks.queries.scenes import scene_for
from memhooks.recall.plan import plan
from memhooks.recall.scene import Scene

EXAMPLES = """\
memhooks recall --prompt "retry failed payments" src/billing/charge.py:40-80
memhooks recall --format json src/billing
memhooks recall --dry-run src/billing"""


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.add_target_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")
    parser.add_argument("--dry-run", action="store_true", help="print the calls to each backend, and make none")


def run(args: argparse.Namespace) -> int:
    scene = scene_for(args.prompt, args.paths, os.getcwd(), args.role)
    if args.dry_run:
        return _dry_run(scene, args)
    pack = recall(scene)
    if args.format == "json":
        print(json.dumps(pack.as_json(), indent=2, ensure_ascii=False))
    elif pack.text:
        print(pack.text)
    if args.format == "text" or pack.status == "failed":
        for line in pack.warnings + ["nothing to recall"] * (pack.status == "empty" and not pack.text):
            print(f"memhooks: {printable(line)}", file=sys.stderr)
    return int(pack.status == "failed")


def _dry_run(scene: Scene, args: argparse.Namespace) -> int:
    from memhooks.remote.inspection import dry_run

    entries = dry_run(scene.repo, scene.settings, plan(scene))
    if args.format == "json":
        print(json.dumps({"requests": entries, "warnings": scene.warnings()}, indent=2, ensure_ascii=False))
        return 0
    for entry in entries:
        lines = [f"{entry['backend']}: {entry['why']}", *entry["calls"], *(f"({note})" for note in entry["notes"])]
        print(printable("\n".join(lines)).replace("\n", "\n  "))
    for line in scene.warnings() + ["nothing would be asked: no prompt, path or cue"] * (not entries):
        print(f"memhooks: {printable(line)}", file=sys.stderr)
    return 0
