"""Where a file's functions begin, judged from lines that have lost their indentation."""

from __future__ import annotations

from _bisect import bisect_right  # `bisect` would first define it in Python

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

_OPENERS = (
    *(b"def ", b"func ", b"fun ", b"fn ", b"function ", b"sub ", b"class ", b"impl "),
    *(b"async ", b"export ", b"pub ", b"public ", b"private ", b"protected "),
)
_STARTS = {b"{", *(opener[:3] for opener in _OPENERS)}  # a quick test that few lines pass
_IMPORTS = (b"#include", b"import ", b"from ", b"use ", b"using ", b"require ", b"package ", b"} from ")
_LONGEST_HEAD = 12


class Functions:
    """Function `n` runs from `starts[n]` to the next start. Number 0 is what stands before the first."""

    def __init__(self, lines: Sequence[bytes]) -> None:
        self._length = len(lines)
        self.starts = [0]
        likely = [(at, line) for at, line in enumerate(lines) if line[:3] in _STARTS]
        for start in [at for at, line in likely if line.startswith(_OPENERS) or line == b"{"]:
            # Its comment and signature belong to it, back to the blank line.
            earliest = max(start - _LONGEST_HEAD, 0)
            while start > earliest and lines[start - 1]:
                start -= 1
            if start > self.starts[-1]:
                self.starts.append(start)

    def around(self, line: int) -> int:
        """Lines count from 0."""
        return bisect_right(self.starts, line) - 1

    def lines_of(self, function: int) -> slice:
        is_last = function + 1 == len(self.starts)
        return slice(self.starts[function], self._length if is_last else self.starts[function + 1])


def are_imports(lines: Sequence[bytes]) -> bool:
    """Whether most of these only name other code. Go lists packages as bare strings."""
    written = [line for line in lines if line]
    named = sum(line.startswith(_IMPORTS) or (line[:1] == line[-1:] == b'"' and b" " not in line) for line in written)
    return 2 * named >= len(written) > 0
