"""Wire an agent runtime to MemHooks, in this project's settings or in your own.

Everything else in the settings stays byte for byte, and running it again changes nothing. Project settings are safe
to commit: they hold no path of this machine, and do nothing for a teammate without MemHooks.
"""

import argparse
import os
from pathlib import Path

from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.install import changes, launcher
from memhooks.install.parts import OwnFile
from memhooks.install.table import INSTALLERS
from memhooks.install.wiring import is_opted_in
from memhooks.maintain import merge_driver

EXAMPLES = """\
memhooks install claude
memhooks install codex --user --dry-run
memhooks install gemini --mcp"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runtime", choices=list(INSTALLERS))
    parser.add_argument("--user", action="store_true", help="use your own settings, which cover every project")
    parser.add_argument("--dry-run", action="store_true", help="show the changes and make none")
    parser.add_argument("--mcp", action="store_true", help="also register `memhooks mcp`, for searching on demand")


def run(args: argparse.Namespace) -> int:
    repo, installer = find_repo(os.getcwd()), INSTALLERS[args.runtime]
    wiring = installer.wiring(None if args.user else Path(repo.root))
    parts = [*wiring.hooks, *([wiring.mcp] if args.mcp else [])]
    if os.name != "nt":
        parts.append(OwnFile(launcher.path(), launcher.script()))
    planned = changes.to_install(parts, repo)
    changes.carry_out(planned, dry_run=args.dry_run)
    if args.dry_run and planned:
        return 0
    if not (args.user or args.dry_run):
        merge_driver.set_up(repo)
    for edit in changes.kept_edits(parts, repo):
        print(printable(edit))
    print(installer.TITLE, "is wired; start a new conversation." if planned else "is wired already.")
    for note in filter(None, (wiring.gate, wiring.note)):
        print(note)
    for cause, fix in wiring.obstacles(repo):
        print(printable(f"Warning: {cause}; {fix}."))
    if not args.user and not is_opted_in(repo):
        print("Hooks stay silent in this project until you run `memhooks init`.")
    return 0
