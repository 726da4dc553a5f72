"""Bring the local index up to HEAD. Only new commits and changed Markdown records are read."""

import argparse
import os
import sys

from memhooks.core.repo import Repo, find_repo
from memhooks.local.refresh import refresh

EXAMPLES = "memhooks index"


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    build_index(find_repo(os.getcwd()))
    return 0


def build_index(repo: Repo) -> None:
    if sys.stderr.isatty():
        from tqdm import tqdm

        with tqdm(desc="Indexing", unit=" commits", leave=False, delay=0.2) as bar:

            def show(done: int, total: int) -> None:
                bar.total = total
                bar.update(done - bar.n)

            result = refresh(repo, show)
    else:
        result = refresh(repo)
    print(f"Indexed {result.commits:,} commits ({result.new_commits:,} new) and {result.records:,} Markdown records.")
