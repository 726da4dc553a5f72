"""`import` from a forge. What was read before a failure is indexed all the same."""

import argparse
import sys

from memhooks.commands.index import build_index, progress_bar
from memhooks.core.errors import MemHooksError
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.forges.table import forge_named
from memhooks.install.wiring import is_opted_in
from memhooks.store.pull_requests import Keeper

_PULLS_PER_LINE = 200


def import_pull_requests(repo: Repo, name: str, args: argparse.Namespace) -> int:
    forge = forge_named(name)
    if args.backup is None:
        listing = forge.from_api(repo, args.repo or "", _notify)
    else:
        listing = forge.from_backup(args.backup, _notify)
    keeper, is_whole = Keeper(repo, listing, _notify, is_dry_run=args.dry_run), True
    try:
        with progress_bar("Importing", "pull requests") as show:
            keeper.keep(show or _progress_line)
    except MemHooksError as error:
        _notify(str(error))
        is_whole = False
    if not (total := keeper.tally.total()):
        print("Found no pull requests." if is_whole else "Nothing was imported.")
        return int(not is_whole)
    parts = ", ".join(f"{count:,} {change}" for change, count in keeper.tally.items() if count)
    print(f"{total:,} pull request{'s' * (total != 1)} ({parts}).")
    if args.dry_run:
        print("This was a dry run: nothing was kept.")
        return int(not is_whole)
    print(printable(f"They are kept in {keeper.folders[0]}."))
    build_index(repo)
    if not is_whole:
        _notify("the import stopped early; run it again to go on from there")
    elif not is_opted_in(repo):
        _notify("hooks do not act in this repository yet; run `memhooks init`")
    return int(not is_whole)


def _progress_line(done: int, total: int) -> None:
    """Where there is no terminal for a bar."""
    if done and not done % _PULLS_PER_LINE:
        _notify(f"{done:,} of about {total:,} pull requests")


def _notify(line: str) -> None:
    print(f"memhooks: {printable(line)}", file=sys.stderr)
