"""Hold a change against the past: warn where it repeats what was reverted or rejected, or undoes a fix.

The few memories that bear on the changed lines follow. With no argument, the change is all that is not committed yet.
Exits 1 if it warns, and 2 if the input is bad. The trailer `Repeats: ID` in a commit's message says that one is meant.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator

from memhooks.commands import _found
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.files import decode, read_bytes
from memhooks.core.quoting import cut, without_sign_offs
from memhooks.core.redact import printable
from memhooks.core.repo import Repo, find_repo
from memhooks.guard import changes, diffs, wording
from memhooks.queries.verdict import Verdict, in_git, verdict_on
from memhooks.recall.render import source_name

EXAMPLES = """\
memhooks check
memhooks check main..HEAD --format github
gh pr diff 12 | memhooks check -"""

_NOTICE_BYTES = 800


def configure(parser: argparse.ArgumentParser) -> None:
    given = parser.add_mutually_exclusive_group()
    given.add_argument("change", nargs="?", metavar="A..B|-", help="a range of commits, or a diff on standard input")
    given.add_argument("--staged", action="store_true", help="what is staged for the next commit")
    parser.add_argument("--message", metavar="FILE", help="the commit's message, to read its trailers")
    formats = ["text", "json", "github"]
    parser.add_argument("--format", choices=formats, default="text", help="github: annotations, with nothing personal")


def run(args: argparse.Namespace) -> int:
    repo = in_git(find_repo(os.getcwd()))
    _found.warn_of_config(repo)
    if args.change == "-":
        change = changes.of_diff(repo, sys.stdin.buffer.read(diffs.MAX_BYTES + 1))
    elif args.change:
        change = changes.of_range(repo, args.change)
    else:
        change = changes.uncommitted(repo, staged=args.staged)
    if args.message:
        try:
            change.meant += changes.meant_by(decode(read_bytes(args.message, diffs.MAX_BYTES)))
        except (OSError, MemHooksError) as error:
            raise UsageError(f"cannot read the message {args.message}: {getattr(error, 'strerror', error)}") from None
    result = verdict_on(repo, change, personal=args.format != "github")
    if args.format == "json":
        print(json.dumps(result.as_json(), indent=2, ensure_ascii=False))
    else:
        print("\n".join(_annotations(repo, result)) if args.format == "github" else result.text())
    return int(bool(result.repeats))


def _annotations(repo: Repo, result: Verdict) -> Iterator[str]:
    def at(path: str) -> dict[str, object]:
        return {"file": repo.prefix + path, "line": result.spans[path][0]}

    for repeat in result.repeats:
        hint = f"If that is meant, end a commit's message with `{changes.TRAILER}: {repeat.id[:8]}`."
        place = at(repeat.path) | {"line": repeat.span[0], "endLine": repeat.span[1]}
        yield _command("warning", f"{wording.warning(repeat)}\n{hint}", place | {"title": "MemHooks"})
    for memory in result.memories:
        place = next((at(path) for path in memory.paths if path in result.spans), {})
        title = f"MemHooks: {source_name(memory)}, {memory.date or 'undated'}"
        status = f"[{memory.status}] " if memory.status else ""
        yield _command("notice", status + cut(without_sign_offs(memory.text), _NOTICE_BYTES), place | {"title": title})
    for line in result.unseen + result.failures:
        yield _command("notice", line, {"title": "MemHooks"})
    if not result.repeats:
        yield "No warnings."


def _command(level: str, message: str, fields: dict[str, object]) -> str:
    """One line, escaped as the runner expects, so that no text of a commit can be a command of its own."""

    def escaped(text: str, marks: str) -> str:
        return printable(text).translate({ord(mark): f"%{ord(mark):02X}" for mark in marks})

    listed = ",".join(name + "=" + escaped(str(value), "%\r\n:,") for name, value in fields.items())
    return f"::{level} {listed}::" + escaped(message, "%\r\n")
