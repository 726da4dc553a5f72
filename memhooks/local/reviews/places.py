"""Finding the code of a thread in a file as it is today. Its commit was often rebased away, so only text can tell."""

from __future__ import annotations

import zlib

from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes
from memhooks.local.commits.line_map import MAX_FILE_BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# How many bytes of code must match: of a thread in its own file, and of one that was written on another.
ENOUGH_HERE, ENOUGH_ELSEWHERE = 16, 90
_HEAVIEST_LINE = 63
_SLACK_LINES = 4
_MOST_TWINS = 40


def mark_of(line: bytes) -> int:
    """Stands for a line, whatever its spacing. The low bits hold its weight."""
    packed = b"".join(line.split())
    return zlib.crc32(packed) << 6 | min(len(packed), _HEAVIEST_LINE)


def weight_of(mark: int) -> int:
    return mark & _HEAVIEST_LINE


class Place:
    """Lines `first` to `last`. Unless it `stands`, the code has changed, and this is where its neighbours are."""

    __slots__ = ("first", "last", "stands", "weight")

    def __init__(self, first: int, last: int, stands: bool, weight: float) -> None:
        self.first = first
        self.last = last
        self.stands = stands
        self.weight = weight  # how much matched


class File:
    def __init__(self, path: str) -> None:
        try:
            self.marks = [*map(mark_of, read_bytes(path, MAX_FILE_BYTES).split(b"\n"))]
        except (OSError, ValueError, MemHooksError):
            self.marks = []
        self._lines: dict[int, list[int]] = {}
        for at, mark in enumerate(self.marks):
            self._lines.setdefault(mark, []).append(at)

    def place_of(self, marks: Sequence[int], length: int, line: int, enough: int) -> Place | None:
        """Where the last `length` of these lines are. Among equal places, the nearest to the `line` that they had."""
        options = []
        for back, mark in enumerate(reversed(marks)):
            twins = self._lines.get(mark, ())
            if len(twins) > _MOST_TWINS and back:
                continue
            for at in twins if weight_of(mark) else ():
                weight = self._matched(marks[: len(marks) - back], at) + weight_of(mark) / len(twins) ** 2
                is_only = not back and len(twins) == 1 and enough == ENOUGH_HERE and 2 * weight >= enough
                if is_only or weight >= (enough if back < length else 2 * enough):
                    options.append((weight * (0.8**back if back else 2), -abs(at + back + 1 - line), at, back, weight))
            if len(options) > _MOST_TWINS or (options and len(twins) == 1):
                break
        if not options:
            return None
        *_, at, back, weight = max(options)
        last = min(at + back + 1, len(self.marks))
        stands = not any(map(weight_of, marks[len(marks) - back :]))
        return Place(max(last - length + 1, 1), last, stands, weight)

    def _matched(self, marks: Sequence[int], at: int) -> float:
        """The weight of the earlier lines that stand, in their order, above line `at`. Common ones say less."""
        weight = 0.0
        for mark in marks[-2::-1]:
            before = self.marks[max(at - _SLACK_LINES, 0) : at][::-1]
            if weight_of(mark) and mark in before:
                gap = before.index(mark)
                at -= gap + 1
                weight += weight_of(mark) / len(self._lines[mark]) ** 0.5 / (1 + gap / 4)
        return weight
