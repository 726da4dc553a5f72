"""`import` from a forge."""

import argparse
import sys

from memhooks.commands.index import build_index, progress_bar
from memhooks.core.errors import UsageError
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.forges.table import forge_named
from memhooks.install.wiring import is_opted_in
from memhooks.store.pull_requests import Keeper


def import_pull_requests(repo: Repo, name: str, args: argparse.Namespace) -> int:
    if args.backup is None:
        raise UsageError("name a backup with --from")
    keeper = Keeper(repo, forge_named(name).from_backup(args.backup, _notify), _notify)
    with progress_bar("Importing", "pull requests") as show:
        keeper.keep(show, dry_run=args.dry_run)
    total = keeper.tally.total()
    parts = ", ".join(f"{count:,} {change}" for change, count in keeper.tally.items() if count)
    print(f"{total:,} pull request{'s' * (total != 1)} ({parts})." if total else "Found no pull requests.")
    if args.dry_run:
        print("This was a dry run: nothing was kept.")
    elif total:
        print(printable(f"They are kept in {keeper.folders[0]}."))
        build_index(repo)
        if not is_opted_in(repo):
            _notify("hooks do not act in this repository yet; run `memhooks init`")
    return 0


def _notify(line: str) -> None:
    print(f"memhooks: {printable(line)}", file=sys.stderr)
