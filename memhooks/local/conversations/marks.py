"""Numbers that stand for a line of code or of a command's output, so that the same line is known when seen again."""

from __future__ import annotations

import zlib

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# A shorter line, such as `return nil`, is written everywhere.
_SHORTEST_LINE = 12
_SHORTEST_COMPLAINT = 20
_DIGITS = dict.fromkeys(range(ord("0"), ord("9") + 1))


def of_code(lines: Iterable[str]) -> dict[int, str]:
    """The lines that tell, by their marks. Spacing and quotes do not count, since formatters change them."""
    bare = {"".join(line.split()).replace("'", '"').rstrip(",;"): line for line in lines}
    return {_mark(text): line for text, line in bare.items() if len(text) >= _SHORTEST_LINE}


def of_output(output: str) -> dict[int, int]:
    """The length of each line that tells, by its mark. Numbers and folders do not count: they vary between runs."""
    lines = (
        " ".join(word.rpartition("/")[2] for word in line.split() if not word.startswith("0x")).translate(_DIGITS)
        for line in output.split("\n")
    )
    return {_mark(line): len(line) for line in lines if len(line) >= _SHORTEST_COMPLAINT}


def _mark(text: str) -> int:
    data = text.encode("utf-8", "replace")
    return zlib.crc32(data) << 16 ^ zlib.adler32(data) & 0xFFFF
