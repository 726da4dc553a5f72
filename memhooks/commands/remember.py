"""Store a memory as one Markdown file under .memhooks/memories/, to be committed with the code.

<private> spans and credentials are left out of it. With --personal it goes to your own data folder instead.
"""

import argparse
import os
import sys

from memhooks.core.files import decode
from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.local.records.reader import IMPORTANCE, MAX_BYTES, TYPES
from memhooks.store.memories import paths_within, remember

EXAMPLES = """\
memhooks remember "Refunds are never retried: the bank pays each one out." --type decision --path src/billing
memhooks remember "Refunds may be retried since the bank dedupes them." --supersedes k7m2x9qd
memhooks remember - --personal < notes.md"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT", help="what to remember, and why; - reads standard input")
    parser.add_argument("--type", choices=TYPES, default="context", type=lambda name: name.lower().replace("-", "_"))
    parser.add_argument("--importance", choices=IMPORTANCE, default="medium", type=str.lower)
    for flag, metavar, purpose in (
        ("--path", "PATH", "a file or directory whose use brings it up"),
        ("--tag", "TAG", "a label that hook files can ask for"),
        ("--supersedes", "ID", "a memory or decision record that this one replaces"),
    ):
        parser.add_argument(flag, action="append", default=[], metavar=metavar, help=f"{purpose} (repeatable)")
    parser.add_argument("--personal", action="store_true", help="keep it in your own data folder, out of git")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.curdir)
    memory = remember(
        repo,
        decode(sys.stdin.buffer.read(MAX_BYTES)) if args.text == "-" else args.text,
        type=args.type,
        importance=args.importance,
        paths=paths_within(repo, args.path, os.getcwd()),
        tags=args.tag,
        supersedes=args.supersedes,
        personal=args.personal,
    )
    print(printable(f"Remembered {memory.id} in {memory.path if args.personal else memory.source}"))
    for note in memory.notes:
        print(f"memhooks: {printable(note)}", file=sys.stderr)
    return 0
