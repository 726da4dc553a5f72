"""Add a cue to the nearest MEMHOOKS.md: the question that an agent should recall there, never the answer.

The rest of the file stays byte for byte. A cue that is there already is not added twice, but gains the settings given.
"""

import argparse
import json
from typing import Any

from memhooks.commands import _arguments
from memhooks.core.redact import printable
from memhooks.maintain.notes import add_note

EXAMPLES = """\
memhooks note "Why are refunds never retried?" --path src/billing
memhooks note "Which token formats must stay readable?" --priority 0.9 --role reviewer --entity TokenStore"""


def configure(parser: argparse.ArgumentParser) -> None:
    _arguments.add_cue_arguments(parser)
    parser.add_argument("--priority", type=float, metavar="0..1", help="which cues come first when not all fit")
    for flag, kind, purpose in (
        ("--role", str, "ask only for this role"),
        ("--entity", _name_or_object, "a name that sharpens the cue, or a JSON object"),
        ("--resource", _name_or_object, "a file or page that bears on the cue, or a JSON object"),
        ("--tag", str, "a label that sharpens the cue"),
    ):
        parser.add_argument(flag, type=kind, action="append", default=[], help=f"{purpose} (repeatable)")
    parser.add_argument("--backends", type=_object, metavar="JSON", help='options by backend: {"mem0": {"top_k": 4}}')


def run(args: argparse.Namespace) -> int:
    noted = add_note(
        *_arguments.read_cue_arguments(args),
        priority=args.priority,
        roles=args.role,
        entities=args.entity,
        resources=args.resource,
        tags=args.tag,
        backends=args.backends,
    )
    print(printable(str(noted)))
    return 0


def _name_or_object(text: str) -> str | dict[str, Any]:
    return _object(text) if text.lstrip().startswith("{") else text


def _object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise argparse.ArgumentTypeError(f"not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise argparse.ArgumentTypeError("not a JSON object")
    return value
