"""Which parts of a long output the agent reads. The rest is left out."""

from __future__ import annotations

from memhooks.fold.signs import is_alarm, is_prose, names_a_place

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memhooks.core.credentials import Span

_HEAD_LINES, _TAIL_LINES = 5, 10
_BEFORE, _AFTER = 2, 3
_LONGEST_BLOCK = 40
_LONG_LINE = 500
_SHORT_FIELD = 100
_PIECE = 160
_WORD_LENGTH = 16  # on average; above it, a piece is markup or encoded data
_EMPTY = ("null", '""', "[]", "0")
_PAGES = ("html_url", "web_url")  # addresses for people; the others are for programs
_MOSTLY_PROSE = 0.25


def parts_to_keep(text: str) -> Iterator[Span]:
    """Spans of characters, which may overlap."""
    lines, start = text.split("\n"), 0
    chosen = _lines_to_keep(lines)
    for number, line in enumerate(lines):
        end = start + len(line)
        if number in chosen:
            yield from ((start + first, start + last) for first, last in _within(line))
            yield end, min(end + 1, len(text))
        start = end + 1


def _lines_to_keep(lines: list[str]) -> set[int]:
    chosen = {*range(_HEAD_LINES), *range(len(lines) - _TAIL_LINES - (not lines[-1]), len(lines))}
    alarms = {number for number, line in enumerate(lines) if is_alarm(line)}
    prose = {number for number, line in enumerate(lines) if any(map(is_prose, _pieces(line)))}
    if sum(len(lines[number]) for number in prose) > _MOSTLY_PROSE * sum(map(len, lines)):
        return set(range(len(lines)))  # its headings and snippets belong to it
    for number, line in enumerate(lines):
        if number in alarms or number in prose:
            chosen.update(range(number - _BEFORE, _end_of_block(lines, number) + _AFTER + 1))
        elif alarms and names_a_place(line):
            chosen.update(range(number, _end_of_block(lines, number) + 1))
    return chosen


def _end_of_block(lines: list[str], first: int) -> int:
    """The last of the lines that are indented under this one, such as a traceback's."""
    last, depth = first, _indent(lines[first])
    for number in range(first + 1, min(first + _LONGEST_BLOCK, len(lines))):
        if lines[number].strip():
            if _indent(lines[number]) <= depth:
                break
            last = number
    return last


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _within(line: str) -> Iterator[Span]:
    """What is kept of one line. A very long one is most often JSON, so it is taken field by field."""
    if len(line) <= _LONG_LINE:
        yield 0, len(line)
        return
    yield 0, _SHORT_FIELD // 2
    start = 0
    for field in line.replace(', "', ',"\0').split(',"'):
        opening, end = max(start - 2, 0), start + len(field)
        name, _, value = field.rpartition('":') if len(field) < _PIECE else field.partition('":')
        value = value.lstrip()
        if value.startswith('"@@ -'):  # code that a reply quotes, in which "error" is just a word
            yield opening, start + len(name) + 2
        elif value.startswith('"http') and len(field) < _PIECE and " " not in value:
            if name in _PAGES:
                yield opening, end
        elif len(field) > _SHORT_FIELD:
            yield from ((opening + first, opening + last) for first, last in _within_field(line[opening:end]))
        elif value.rstrip("}") not in _EMPTY:
            yield opening, end
        start = end + 2
    yield len(line) - _SHORT_FIELD // 2, len(line)


def _within_field(field: str) -> Iterator[Span]:
    pieces = _pieces(field)
    has_prose = any(map(is_prose, pieces))
    yield 0, _SHORT_FIELD
    for at, piece in zip(range(0, len(field), _PIECE), pieces, strict=True):
        if is_alarm(piece) or (has_prose and piece.count(" ") * _WORD_LENGTH > len(piece)):
            yield at, at + len(piece)


def _pieces(text: str) -> list[str]:
    """They overlap, so that no word is missed."""
    return [text[at : at + 2 * _PIECE] for at in range(0, len(text), _PIECE)]
