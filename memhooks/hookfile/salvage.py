"""What a broken hook file still forbids. A slip elsewhere in it must not let in what it keeps out."""

import re
from typing import Any

from memhooks.hookfile import keys, nodes
from memhooks.hookfile.fields import FieldReader
from memhooks.hookfile.mending import mend
from memhooks.hookfile.problems import UnreadableError

_RESTRICTIONS = ("inherits", "exclude", "sensitivity")
_MAX_FIELDS = 20
_MAX_LINES = 1000
_TOP_LEVEL_KEY = re.compile(r"(\w[\w -]{0,60}):")
_CONFLICT_LINE = re.compile(r"([<=>|])\1{6}")


def restrictions(lines: list[str]) -> dict[str, Any]:
    """The restricting fields in these lines of frontmatter, each read on its own."""
    pieces: list[list[str]] = [[]]
    for line in lines:
        if match := _TOP_LEVEL_KEY.match(line):
            pieces.append([line] if keys.meant(match[1]) in _RESTRICTIONS else [])
        elif 0 < len(pieces[-1]) < _MAX_LINES and not _CONFLICT_LINE.match(line):
            pieces[-1].append(line)
    pairs = [pair for piece in list(filter(None, pieces))[:_MAX_FIELDS] for pair in _legible_part(piece)]
    return FieldReader().table(nodes.Node(1, pairs=pairs))


def _legible_part(piece: list[str]) -> list[tuple[nodes.Node, nodes.Node]]:
    """One field up to its first fault, or else with its brackets and quotes taken away."""
    try:
        return _pairs(piece)
    except UnreadableError as error:
        before = piece[: max(error.problem.line - 1, 1)]
    for attempt in ([re.sub(r"""[][{}"']""", "", line) for line in lines] for lines in (piece, before)):
        try:
            return _pairs(attempt)
        except UnreadableError:
            continue
    return []


def _pairs(lines: list[str]) -> list[tuple[nodes.Node, nodes.Node]]:
    node = nodes.load(mend(lines))
    return node.pairs or [] if node else []
