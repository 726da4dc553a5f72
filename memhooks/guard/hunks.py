"""A change to one file, as stretches of lines before and after it."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from memhooks.core.event import Span

CONTEXT = 3
_BLOCK = 1024


class Hunk:
    """`lines` are as in a unified diff: each starts with a space, `-` or `+`. The starts count from 1."""

    __slots__ = ("lines", "new_start", "old_start")

    def __init__(self, old_start: int, new_start: int, lines: list[bytes]) -> None:
        self.old_start = old_start
        self.new_start = new_start
        self.lines = lines

    def marked(self, marks: bytes) -> list[bytes]:
        """The text of the lines that start with one of these."""
        return [line[1:] for line in self.lines if line[0] in marks]

    def inverse(self) -> Hunk:
        swapped = {b"+": b"-", b"-": b"+", b" ": b" "}
        return Hunk(self.new_start, self.old_start, [swapped[line[:1]] + line[1:] for line in self.lines])

    def with_context(self, old_text: bytes) -> Hunk:
        """One from `diff -U0` gains the lines around it, by which a small change is known."""
        return self if self.marked(b" ") else self._amid(old_text.splitlines())

    def _amid(self, old: list[bytes]) -> Hunk:
        start = self.old_start - 1
        end = start + len(self.marked(b" -"))
        before, after = old[max(start - CONTEXT, 0) : start], old[end : end + CONTEXT]
        lines = [*(b" " + line for line in before), *self.lines, *(b" " + line for line in after)]
        return Hunk(self.old_start - len(before), self.new_start - len(before), lines)

    def placed_in(self, lines: list[bytes], places: Mapping[bytes, Sequence[int]]) -> Hunk:
        """With the lines that are now around it, if it has one place there. `places` finds a stripped line's numbers.

        An addition has no lines of its own to be found by, and so keeps the one before it.
        """
        changed = [at for at, line in enumerate(self.lines) if line[:1] != b" "]
        if not changed:
            return self
        first = changed[0] if self.marked(b"-") else max(changed[0] - 1, 0)
        core = self.lines[first : changed[-1] + 1]
        old = [line[1:].strip() for line in core if line[:1] != b"+"]
        starts = places.get(old[0], ()) if old else ()
        starts = [at for at in starts if [line.strip() for line in lines[at : at + len(old)]] == old]
        return Hunk(starts[0] + 1, starts[0] + 1, core)._amid(lines) if len(starts) == 1 else self

    def span(self, *, old: bool = False) -> Span:
        """From the first changed line to the last, in the new file or the old. A gap counts as the line after it."""
        number, absent, changed = self.old_start if old else self.new_start, b"+" if old else b"-", []
        for line in self.lines:
            if line[:1] != b" ":
                changed.append(number)
            number += line[:1] != absent
        last = max(number - 1, 1)
        return (min(changed[0], last), min(changed[-1], last)) if changed else (last, last)

    def touches(self, spans: Sequence[Span]) -> bool:
        """No spans stand for the whole file."""
        first, last = self.span()
        return not spans or any(start <= last + 1 and first - 1 <= end for start, end in spans)


def hunks_between(old_text: bytes, new_text: bytes) -> list[Hunk]:
    """What `git diff` would show, without starting it."""
    if old_text == new_text:
        return []
    from memhooks.local.commits.line_map import changed_stretch

    first, last = _untouched_ends(old_text, new_text)
    old, new = (text[first : len(text) - last].splitlines() for text in (old_text, new_text))
    above = len(old_text[:first].splitlines()) if b"\r" in old_text else old_text.count(b"\n", 0, first)
    start, kept, end = changed_stretch(old, new)
    gaps, old_at, new_at = [], start, start
    for new_kept, old_kept in (*kept, end):
        if old_kept > old_at or new_kept > new_at:
            gaps.append((old_at, old_kept, new_at, new_kept))
        old_at, new_at = old_kept + 1, new_kept + 1
    hunks: list[Hunk] = []
    shown = 0
    for old_from, old_to, new_from, new_to in gaps:
        if not hunks or old_from - shown > CONTEXT:
            lead = min(old_from, CONTEXT)
            hunks.append(Hunk(above + old_from - lead + 1, above + new_from - lead + 1, []))
            shown = old_from - lead
        lines = hunks[-1].lines
        del lines[len(lines) - max(shown - old_from, 0) :]  # context of the gap before that this one changes
        lines += [b" " + line for line in old[shown:old_from]]
        lines += [b"-" + line for line in old[old_from:old_to]]
        lines += [b"+" + line for line in new[new_from:new_to]]
        shown = min(old_to + CONTEXT, len(old))
        lines += [b" " + line for line in old[old_to:shown]]
    return hunks


def _untouched_ends(old: bytes, new: bytes) -> tuple[int, int]:
    """How many bytes at the start and at the end need not be split into lines: whole lines, beyond any context."""
    shortest = min(len(old), len(new))
    first = last = 0
    while first + _BLOCK <= shortest and old.startswith(new[first : first + _BLOCK], first):
        first += _BLOCK
    while first + last + 2 * _BLOCK <= shortest and old.startswith(new[-last - _BLOCK : -last or None], -last - _BLOCK):
        last += _BLOCK
    end = len(old) - last
    for _ in range(CONTEXT + 1):
        first, end = max(old.rfind(b"\n", 0, first), 0), old.find(b"\n", end) + 1 or len(old)
    return first and first + 1, len(old) - end
