"""Keep this project's past conversations with coding agents, so that later ones can recall them.

It reads the agents' own transcripts, from all of this project's work trees and clones. What is kept stays in your data
folder, for you alone: your words, the agent's prose, the lines that it wrote, and how commands failed.

`import github` keeps the project's pull requests instead: descriptions, discussion and review threads. It uses your
`gh` login or GH_TOKEN, and reads only what has changed since the last time.
"""

import argparse
import os
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from memhooks.commands.index import build_index, progress_bar
from memhooks.core.errors import UsageError
from memhooks.core.redact import printable
from memhooks.core.repo import Repo, find_repo
from memhooks.forges.table import FORGES
from memhooks.install.wiring import is_opted_in
from memhooks.local.conversations import indexer, kept
from memhooks.store.importer import MANY, Importer, Tally
from memhooks.transcripts.reader import READERS

EXAMPLES = """\
memhooks import --dry-run
memhooks import
memhooks import claude --was ~/code/old-name
memhooks import github
memhooks import github --from ~/backups/shop"""
_MOST_FOLDERS_NAMED = 3
_WORKERS = 2  # more would only wait for the database


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "runtimes", nargs="*", metavar="RUNTIME", help=f"{', '.join(READERS)}; without any, all. Or github"
    )
    parser.add_argument("--dry-run", action="store_true", help="say what would be kept, and keep nothing")
    parser.add_argument(
        "--was",
        action="append",
        default=[],
        metavar="DIR",
        help="a folder that this project used to be in (repeatable)",
    )
    parser.add_argument("--from", dest="backup", metavar="DIR", help="with github: read this backup, and not the API")
    parser.add_argument("--repo", metavar="[HOST/]OWNER/NAME", help="with github: the project, if no remote names it")


def run(args: argparse.Namespace) -> int:
    if unknown := [name for name in args.runtimes if name not in READERS and name not in FORGES]:
        raise UsageError(f"cannot import from {unknown[0]}; choose from {', '.join([*READERS, *FORGES])}")
    if forges := [name for name in args.runtimes if name in FORGES]:
        if len(args.runtimes) > 1 or args.was:
            raise UsageError(f"import {forges[0]} by itself, with no other name and no --was")
        from memhooks.commands._pull_requests import import_pull_requests

        return import_pull_requests(find_repo(os.curdir), forges[0], args)
    if args.backup is not None or args.repo:
        raise UsageError(f"{'--repo' if args.repo else '--from'} goes with `import github`")
    _import_conversations(find_repo(os.curdir), args)
    return 0


def suggest_import(repo: Repo) -> None:
    """Say how many conversations there are to import, without reading what was said in them."""
    importer = Importer(repo, is_dry_run=True)
    counts = Counter(READERS[runtime] for runtime, one in importer.find(READERS) if importer.is_new(runtime, one))
    if total := counts.total():
        listed = ", ".join(f"{count:,} of {title}" for title, count in counts.items())
        print(f"Found {total:,} past conversation{'s' * (total != 1)} ({listed}), and kept none.")
        print("To have them recalled, for you alone: memhooks import")


def _import_conversations(repo: Repo, args: argparse.Namespace) -> None:
    importer = Importer(repo, args.was, args.dry_run)
    found = importer.find(dict.fromkeys(args.runtimes or READERS))
    with progress_bar("Importing", "transcripts") as show:
        importer.keep(found, show)
    for problem in importer.problems:
        print(f"memhooks: {printable(problem)}", file=sys.stderr)
    for runtime, tally in importer.tallies.items():
        print(f"{READERS[runtime]}: {_counts(tally)}.")
    if not importer.tallies:
        print(printable(f"Found no conversations held in {repo.root}, its work trees or its clones."))
        if gone := sorted(importer.gone_folders)[:_MOST_FOLDERS_NAMED]:
            print(printable(f"If it has moved, add `--was DIR`. Some were held in {', '.join(gone)}."))
    elif args.dry_run:
        print("This was a dry run: nothing was kept.")
    else:
        print(printable(f"They are kept in {kept.folders(repo)[0]}, for you alone."))
        indexer.update(repo, divide=_divide)
        build_index(repo)
        if not is_opted_in(repo):
            print("memhooks: hooks do not act in this repository yet; run `memhooks init`", file=sys.stderr)


def _divide(paths: list[str]) -> Iterator[indexer.Divided]:
    if len(paths) < MANY:
        yield from map(indexer.divided, paths)
        return
    # They start afresh: a forked one would hold the index's lock and its open database.
    pool = ProcessPoolExecutor(_WORKERS, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN))
    try:
        with progress_bar("Indexing", "conversations") as show:
            for done, parts in enumerate(pool.map(indexer.divided, paths), 1):
                if show:
                    show(done, len(paths))
                yield parts
    finally:
        pool.shutdown(cancel_futures=True)


def _counts(tally: Tally) -> str:
    total = sum(vars(tally).values())
    parts = ", ".join(f"{count:,} {name}" for name, count in vars(tally).items() if count)
    return f"{total:,} conversation{'s' * (total != 1)} ({parts})"
