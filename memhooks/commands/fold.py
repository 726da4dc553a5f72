"""Shorten long shell output before the agent reads it, and archive the whole for `show`.

It gets the head, the tail, and each error with context. File reads, diffs, searches and line ranges stay whole.
It is off until you turn it on, which only your own config can do.
"""

import argparse
import os
import sys

from memhooks.core import expiry
from memhooks.core.config import config_path, load_settings
from memhooks.core.config_file import set_for_project
from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.install import folding
from memhooks.install.table import rewire

EXAMPLES = """\
memhooks fold on
memhooks fold    # say which it is, and which of your agents can fold"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("switch", nargs="?", choices=["on", "off"], help="without it, say which it is")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    if args.switch:
        set_for_project(config_path(), load_settings(repo).project, fold=args.switch == "on")
    settings = load_settings(repo)
    is_on, warnings = settings.values.get("fold"), [*settings.warnings]
    print(printable(f"Folding is {'on' if is_on else 'off'} for {settings.project}."))
    if is_on:
        sentences = [f"{sentence}." for _, sentence in folding.abilities(repo)]
        warnings += ["nothing is folded until `memhooks install` has wired your agent"] * (not sentences)
        warnings += ["hooks are turned off here, so nothing is folded"] * (settings.enabled is False)
        kept = f"Whole outputs stay in {expiry.outputs_folder()} for {expiry.OUTPUT_DAYS} days."
        print(printable("\n".join([*sentences, kept])))
    if args.switch == "on":
        rewire(repo, folding.WITH_PLUGIN)
    for warning in warnings:
        print(f"memhooks: {printable(warning)}", file=sys.stderr)
    return 0
