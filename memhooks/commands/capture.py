"""Keep each conversation in this project as it goes on, for later ones to recall. `import` keeps the earlier ones.

It is off until you turn it on, which only your own config can do. Conversations stay in your data folder.
"""

import argparse
import os
import sys

from memhooks.commands.import_ import suggest_import
from memhooks.core.config import config_path, load_settings
from memhooks.core.config_file import set_for_project
from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.install.wiring import is_opted_in
from memhooks.local.conversations import kept

EXAMPLES = """\
memhooks capture on
memhooks search --type conversation"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("switch", nargs="?", choices=["on", "off"], help="without it, say which it is")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    if args.switch:
        set_for_project(config_path(), load_settings(repo).project, capture=args.switch == "on")
    settings, folder = load_settings(repo), kept.folders(repo)[0]
    print(printable(f"Capture is {'on' if settings.capture else 'off'} for {settings.project}."))
    if settings.capture or os.path.isdir(folder):
        print(printable(f"Conversations {'go to' if settings.capture else 'kept so far stay in'} {folder}"))
    if args.switch == "on":
        suggest_import(repo)
    warnings = [*settings.warnings]
    if settings.capture and not is_opted_in(repo):
        warnings.append("hooks do not act in this repository yet; run `memhooks init`, or `memhooks init --local`")
    for warning in warnings:
        print(f"memhooks: {printable(warning)}", file=sys.stderr)
    return 0
