"""Which lines `sed`, `awk`, `head` and `tail` pick. A negative line counts from the end, so -1 is the last."""

from __future__ import annotations

from memhooks.runtimes.payload import as_number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.event import Span

_DEFAULT_COUNT = "10"


def sed_lines(script: str) -> list[Span]:
    """The ranges of `40,80p;100,+5p;200,$p`; none if any part picks lines by a pattern."""
    spans = []
    for part in filter(None, script.replace(" ", "").replace("\n", ";").split(";")):
        address = part[: len(part) - len(part.lstrip("0123456789,+$"))]
        start, has_end, end = address.partition(",")
        first = as_number(start)
        if part.endswith("q") and part[:-1] == address:
            continue
        if not first or (has_end and not end):
            return []
        last = first + as_number(end[1:]) if end.startswith("+") else max(first, as_number(end))
        spans.append((first, -1 if end == "$" else last))
    return spans


def awk_lines(program: str) -> list[Span]:
    """The ranges of `NR>=40 && NR<=80`, `NR==40,NR==80` and the like."""
    spans = []
    for condition in program.partition("{")[0].replace("FNR", "NR").translate(dict.fromkeys(b" ()")).split("||"):
        first, last = 0, -1
        for test in condition.replace("&&", ",").split(","):
            operator = test.rstrip("0123456789")
            number = as_number(test[len(operator) :])
            if not number or operator not in ("NR==", "NR>=", "NR>", "NR<=", "NR<"):
                return []
            if operator == "NR==":
                first, last = first or number, number
            elif ">" in operator:
                first = number + (operator == "NR>")
            else:
                last = number - (operator == "NR<")
        spans.append((first or 1, last))
    return spans


def head_lines(count: str) -> list[Span]:
    number = as_number(count or _DEFAULT_COUNT)
    return [(1, number)] if number else []


def tail_lines(count: str) -> list[Span]:
    number = as_number((count or _DEFAULT_COUNT).lstrip("+-"))
    return [(number if count.startswith("+") else -number, -1)] if number else []


def pick(wanted: Sequence[Span], window: Span) -> list[Span]:
    """The file's lines that `wanted` picks from a stream which holds the file's lines `window`."""
    start, end = window
    placed = [[start + line - 1 if line >= 0 else end + line + 1 for line in span] for span in wanted]
    clipped = [(max(first, start), min(last, end)) for first, last in placed]
    return [(first, last) for first, last in clipped if first <= last]
