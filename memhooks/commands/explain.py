"""Show the route for a path: the hook files that apply, what they ask, and the file that each item came from.

With --tree, show every hook file under the path, their cut-offs, and the busy directories that have none.
"""

import argparse
import json
import os
import posixpath

from memhooks.core.config import load_settings
from memhooks.core.errors import UsageError
from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.routing import display
from memhooks.routing.chain import active_roles
from memhooks.routing.explain import describe, overview

EXAMPLES = """\
memhooks explain src/auth/token.py
memhooks explain --role reviewer --format json src/auth
memhooks explain --tree"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path",
        nargs="?",
        metavar="PATH",
        help="a file or directory, which need not exist (default: this directory; with --tree, the root)",
    )
    parser.add_argument("--format", choices=("text", "json", "human"), default="text", help="human is the same as text")
    parser.add_argument("--role", action="append", default=[], help="keep the cues for this role (repeatable)")
    parser.add_argument("--tree", action="store_true", help="show all hook files, and where one is missing")


def run(args: argparse.Namespace) -> int:
    path = args.path or os.curdir
    repo = find_repo(path)
    target = repo.relative(path)
    if target is None:
        raise UsageError(f"{path} is inside .git, where no hook file applies")
    settings = load_settings(repo)
    if args.tree:
        if not os.path.exists(path):
            raise UsageError(f"{path}: no such directory")
        folder = target if os.path.isdir(path) else posixpath.dirname(target)
        data = overview(repo, settings, folder if args.path else "")
    else:
        data = describe(repo, settings, target, active_roles(*args.role))
    as_text = display.tree_text if args.tree else display.route_text
    print(json.dumps(data, indent=2) if args.format == "json" else printable(as_text(data)))
    return 0
