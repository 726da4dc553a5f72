"""Print the pack that an agent would be given. It needs no hook file, and builds the index if that is missing."""

import argparse
import json
import os
import sys

from memhooks.commands import _targets
from memhooks.core.config import load_settings
from memhooks.core.redact import printable
from memhooks.maintain import anchors
from memhooks.recall.asking import recall
from memhooks.routing.chain import active_roles

EXAMPLES = """\
memhooks recall --prompt "retry failed payments" src/billing/charge.py:40-80
memhooks recall --format json src/billing"""


def configure(parser: argparse.ArgumentParser) -> None:
    _targets.add_arguments(parser)
    parser.add_argument("--format", choices=["text", "json"], default="text")


def run(args: argparse.Namespace) -> int:
    repo, targets = _targets.locate(args.paths, args.prompt, os.getcwd())
    settings, roles = load_settings(repo), active_roles(*args.role)
    pack = recall(repo, settings, args.prompt, targets, roles, cwd=os.getcwd(), anchors=anchors.recent(repo, settings))
    if args.format == "json":
        print(json.dumps(pack.as_json(), indent=2, ensure_ascii=False))
    elif pack.text:
        print(pack.text)
    if args.format == "text" or pack.status == "failed":
        for line in pack.warnings + ["nothing to recall"] * (pack.status == "empty" and not pack.text):
            print(f"memhooks: {printable(line)}", file=sys.stderr)
    return int(pack.status == "failed")
