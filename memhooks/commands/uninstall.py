"""Take the hooks, plugin and MCP server of MemHooks out of a runtime's settings, and leave the rest as it was.

Hook files, stored memories and the index stay.
"""

import argparse
import os
from pathlib import Path

from memhooks.core.repo import find_repo
from memhooks.install import changes, report, status
from memhooks.install.parts import NAME
from memhooks.install.table import INSTALLERS

EXAMPLES = """\
memhooks uninstall claude
memhooks uninstall codex --user --dry-run"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runtime", choices=list(INSTALLERS))
    parser.add_argument("--user", action="store_true", help="use your own settings, not this project's")
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")


def run(args: argparse.Namespace) -> int:
    repo, installer = find_repo(os.getcwd()), INSTALLERS[args.runtime]
    here, other = installer.wiring(Path(repo.root)), installer.wiring(None)
    if args.user:
        here, other = other, here
    has_server = NAME in changes.settings_text(here.mcp.path, repo)
    planned = changes.to_uninstall([*here.hooks, *([here.mcp] if has_server else [])], repo)
    report.carry_out(planned, dry_run=args.dry_run)
    if not planned:
        print(f"{report.shown(here.path)} holds nothing of MemHooks.")
    if other.path != here.path and status.is_present(other, repo):
        whose, flag = ("This project's", "") if args.user else ("Your own", " --user")
        print(f"{whose} settings still wire it: `memhooks uninstall {args.runtime}{flag}` takes that out.")
    return 0
