"""Choose what happens when an agent's edit repeats what was reverted or rejected, or undoes a fix.

warn: the agent is told after the edit. stop: the edit is refused once, and goes through if it is sent again.
Only your own config can set this, and it is `warn` until you do.
"""

import argparse
import os
import sys

from memhooks.core.config import config_path, load_settings
from memhooks.core.config_file import set_for_project
from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.install.table import rewire
from memhooks.install.wiring import is_opted_in

EXAMPLES = """\
memhooks guard stop
memhooks guard    # say which it is"""

_EFFECTS = {
    "warn": "a warning follows the edit",
    "stop": "such an edit is refused once",
    "off": "hooks give no warnings, though `memhooks check` does",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("switch", nargs="?", choices=list(_EFFECTS), help="without it, say which it is")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    was_stopping = load_settings(repo).values.get("guard") == "stop"
    if args.switch:
        set_for_project(config_path(), load_settings(repo).project, guard=args.switch)
    settings = load_settings(repo)
    mode, warnings = settings.values.get("guard", "warn"), [*settings.warnings]
    print(printable(f"Guard is `{mode}` for {settings.project}: {_EFFECTS[mode]}."))
    if args.switch and (was_stopping or mode == "stop") and not rewire(repo) and mode == "stop":
        warnings.append("edits can be refused only once `memhooks install` has wired your agent")
    if mode != "off" and not is_opted_in(repo):
        warnings.append("hooks do not act in this repository yet; run `memhooks init`, or `memhooks init --local`")
    for warning in warnings:
        print(f"memhooks: {printable(warning)}", file=sys.stderr)
    return 0
