"""Opt a repository in: write its root MEMHOOKS.md, never over an existing one, and index its history."""

import argparse
import os

from memhooks.commands.import_ import suggest_import
from memhooks.commands.index import build_index
from memhooks.core.config import config_path, load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.files import match_owner
from memhooks.core.repo import HOOK_FILE, Repo, find_repo
from memhooks.install.table import INSTALLERS, found_runtimes
from memhooks.maintain import merge_driver
from memhooks.routing.chain import hook_file_in

EXAMPLES = """\
memhooks init
memhooks init --local    # leave the work tree alone; opt in through your own config"""

TEMPLATE = """\
---
schema: memhooks/v1
{settings}# Ask what an agent should recall here: the question, never the answer. For example:
# recall_queries:
#   - Why are failed payments retried only once?
---
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", nargs="?", default=".", metavar="DIR", help="anywhere in the repository")
    parser.add_argument("--local", action="store_true", help="opt in through your own config and write no hook file")
    parser.add_argument("--anchors", choices=["local", "file", "off"], help="where edited paths are recorded")


def run(args: argparse.Namespace) -> int:
    if not os.path.isdir(args.directory):
        raise MemHooksError(f"{args.directory}: no such directory")
    repo = find_repo(args.directory)
    if args.local:
        _opt_in_locally(repo, args.anchors)
    else:
        _write_hook_file(repo, args.anchors)
    merge_driver.set_up(repo)
    build_index(repo)
    suggest_import(repo)
    _suggest_next_step(repo)
    return 0


def _suggest_next_step(repo: Repo) -> None:
    if found := found_runtimes(repo):
        print("Next, wire your agent:")
        for name in found:
            print(f"  memhooks install {name:<10}# {INSTALLERS[name].TITLE}")
    else:
        print(f"Next, wire your agent: memhooks install {'|'.join(INSTALLERS)}")


def _opt_in_locally(repo: Repo, anchors: str | None) -> None:
    from memhooks.core.config_file import set_for_project

    project = load_settings(repo).project
    set_for_project(config_path(), project, enabled=True, **({"anchors": anchors} if anchors else {}))
    print(f"Opted {project} in, in {config_path()}.")


def _write_hook_file(repo: Repo, anchors: str | None) -> None:
    path = repo.absolute(hook_file_in(repo, "") or HOOK_FILE)
    try:
        with open(path, "x", encoding="utf-8", newline="\n") as file:
            match_owner(file.fileno(), repo.root)
            file.write(TEMPLATE.format(settings=f"anchors: {anchors}\n" if anchors else ""))
    except FileExistsError:
        print(f"Kept {path}." + (f" To change where anchors go, set `anchors: {anchors}` in it." if anchors else ""))
    else:
        print(f"Wrote {path}; commit it to share it.")
