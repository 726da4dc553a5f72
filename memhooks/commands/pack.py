"""Write a static `## Memory Pack` for a worker that cannot recall for itself.

Without --prompt, the work item is read from standard input: plain text, or a JSON object with any of
title, prompt, description, body, labels, tags, paths, files and role.
"""

import argparse
import json
import os
import sys
from typing import Any

from memhooks.commands import _arguments
from memhooks.core.errors import UsageError
from memhooks.core.files import decode
from memhooks.core.redact import printable
from memhooks.maintain.pack_block import write_block
from memhooks.queries.packs import static_pack
from memhooks.queries.scenes import scene_for
from memhooks.runtimes.payload import PAYLOAD_LIMIT

EXAMPLES = """\
memhooks pack --prompt "retry failed payments" billing/charge.py --into CLAUDE.md
gh issue view 12 --json title,body,labels | memhooks pack"""

_TEXT_KEYS = ("title", "prompt", "task", "summary", "description", "body", "text", "labels", "tags")


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.add_target_arguments(parser)
    parser.add_argument("--min-score", type=float, default=0, metavar="N", help="leave out scores below N (0 to 1)")
    parser.add_argument("--into", metavar="FILE", help="replace our earlier block in FILE, or append one")


def run(args: argparse.Namespace) -> int:
    if not 0 <= args.min_score <= 1:
        raise UsageError("--min-score takes a number from 0 to 1")
    item = _read_work_item() if args.prompt == "-" or not (args.prompt or args.paths) else {"prompt": args.prompt}
    prompt, paths = "\n".join(_strings(item, *_TEXT_KEYS)), args.paths + _strings(item, "paths", "files")
    if not (prompt.strip() or paths):
        raise UsageError("no work item: give --prompt, a path, or text or JSON with a title on standard input")
    # The orchestrator's edits say nothing of the worker's task.
    scene = scene_for(prompt, paths, os.getcwd(), [*args.role, *_strings(item, "role", "roles")], edited_lately=[])
    # FILE may well be committed, so the user's personal memories stay out of it.
    pack = static_pack(scene, args.min_score, personal=not args.into)
    for warning in pack.warnings:
        print(f"memhooks: {printable(warning)}", file=sys.stderr)
    if pack.status == "failed":
        return 1
    if args.into:
        write_block(args.into, pack.text)
    print(f"Wrote {len(pack.memories)} memories to {args.into}." if args.into else pack.text)
    return 0


def _read_work_item() -> dict[str, Any]:
    data = b"" if sys.stdin.isatty() else sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    if len(data) > PAYLOAD_LIMIT:
        raise UsageError(f"the work item is larger than the limit of {PAYLOAD_LIMIT >> 20} MiB")
    text = decode(data).strip()
    try:
        return json.loads(text) if text.startswith("{") else {"prompt": text}
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the work item on standard input is not valid JSON: {error}") from None


def _strings(item: dict[str, Any], *keys: str) -> list[str]:
    """The strings under the keys, alone or in lists. Trackers write a label or a file as an object with a name."""
    values = [value for key in keys for value in (item[key] if isinstance(item.get(key), list) else [item.get(key)])]
    named = [value.get("name") or value.get("path") if isinstance(value, dict) else value for value in values]
    return [value for value in named if isinstance(value, str) and value]
