"""Take the hooks, plugin and MCP server of MemHooks out of a runtime's settings, and leave the rest as it was.

Hook files, stored memories and the index stay. So does the launcher, which other projects may need.
The outputs that were folded for this runtime are deleted, since no hook may be left to expire them.
"""

import argparse
import os
import re
from pathlib import Path

from memhooks.core.config import load_settings
from memhooks.core.files import remove
from memhooks.core.redact import printable
from memhooks.core.repo import Repo, find_repo
from memhooks.fold import archive
from memhooks.install import changes, launcher
from memhooks.install.parts import NAME
from memhooks.install.table import INSTALLERS
from memhooks.routing.display import count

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
    changes.carry_out(planned, dry_run=args.dry_run)
    if not planned:
        print(f"{changes.shown(here.path)} holds nothing that `memhooks install` writes.")
    if other.path != here.path and other.is_present(repo):
        whose, flag = ("This project's", "") if args.user else ("Your own", " --user")
        print(f"{whose} settings still wire it: `memhooks uninstall {args.runtime}{flag}` takes that out.")
    if not args.dry_run:
        _delete_outputs(args.runtime, "" if args.user or other.path == here.path else load_settings(repo).project)
        _name_what_stays(here.path, repo, has_changed=bool(planned))
    return 0


def _delete_outputs(runtime: str, project: str) -> None:
    if paths := archive.files(runtime=runtime, project=project):
        for path in paths:
            remove(path)
        print(f"Deleted {count(len(paths), 'folded output')} from the archive.")


def _name_what_stays(settings: Path, repo: Repo, *, has_changed: bool) -> None:
    if re.search(
        r"""(?m)^[^#\n]*memhooks(?:['"]? (?:event|hook)\b|_update\.py)""", changes.settings_text(settings, repo)
    ):
        print(printable(f"{changes.shown(settings)} still has a hook of your own that calls MemHooks."))
    if has_changed and launcher.path().exists():
        print(printable(f"Kept {changes.shown(launcher.path())}; delete it once no project uses MemHooks."))
