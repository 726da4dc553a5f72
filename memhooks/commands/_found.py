"""What `search`, `timeline` and `show` share: their output, and their exit status."""

import argparse
import json
import sys
from collections.abc import Iterable
from typing import Any

from memhooks.core.config import load_settings
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.queries.packs import Pack


def add_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=["text", "json"], default="text")


def report(args: argparse.Namespace, found: Pack, lines: Iterable[str], as_json: dict[str, Any]) -> int:
    if args.format == "json":
        print(json.dumps(as_json, indent=2, ensure_ascii=False))
    else:
        for line in lines:
            print(printable(line))
    if args.format == "text" or found.status == "failed":
        for line in found.warnings + ["nothing found"] * (found.status == "empty"):
            print(f"memhooks: {printable(line)}", file=sys.stderr)
    return int(found.status == "failed")


def warn_of_config(repo: Repo) -> None:
    """For a command whose answer has no warnings of its own, and would pass for one under the user's settings."""
    for line in load_settings(repo).warnings:
        print(f"memhooks: {printable(line)}", file=sys.stderr)
