"""Tell the story of some lines, oldest first: their commits and reverts, and the conversations and reviews about them.

The lines are followed through renames, moves and reformatting. They are counted as in the working file.
"""

import argparse
import json
import os

from memhooks.commands import _found
from memhooks.core.repo import find_repo
from memhooks.queries.why import story_of

EXAMPLES = """\
memhooks why billing/charge.py:5
memhooks why src/client.py:40-80 --format json"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("place", metavar="PATH[:START[-END]]", help="the lines; with none, the whole file")
    _found.add_format(parser)


def run(args: argparse.Namespace) -> int:
    _found.warn_of_config(find_repo(os.getcwd()))
    story = story_of(args.place, os.getcwd())
    print(json.dumps(story.as_json(), indent=2, ensure_ascii=False) if args.format == "json" else story.text())
    return 0
