"""A long output as the agent reads it, and as it is archived."""

from __future__ import annotations

from memhooks.core.credentials import credential_spans, merged
from memhooks.core.redact import printable, private_spans
from memhooks.fold.choice import parts_to_keep

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.credentials import Span

_SMALLEST = 4000
_LARGEST = 1 << 20  # runtimes cut an output long before this
_SMALLEST_GAP = 60  # any less is not worth its mark
_MOST_KEPT = 0.7  # above this share, the saving does not pay for the chance of a second call
_MASK = "*"
_FOOTER = "[MemHooks left out "


def fold(output: str, id: str, program: str = "memhooks") -> tuple[str, str] | None:
    """The folded text, and the whole to archive under `id`. None for a diff, or where little can be left out.

    Credentials and `<private>` spans are masked in the archive, so they stay in the folded text: nothing is lost.
    """
    if not _SMALLEST < len(output.encode("utf-8", "replace")) <= _LARGEST or _FOOTER in output or holds_diff(output):
        return None
    text = printable(output.replace("\r\n", "\n").replace("\r", "\n"))
    kept = [*parts_to_keep(text)]
    if _left_out(gaps := _gaps(text, kept)) < (1 - _MOST_KEPT) * len(text):
        return None
    if secrets := merged([*private_spans(text), *credential_spans(text)]):
        gaps = _gaps(text, [*kept, *(_with_its_name(text, *secret) for secret in secrets)])
    folded = _marked(text, gaps).rstrip("\n") + "\n" + _footer(text, gaps, id, program)
    return (folded, _masked(text, secrets)) if gaps and len(folded) <= _MOST_KEPT * len(text) else None


def holds_diff(output: str) -> bool:
    """A failed test's own comparison is indented, and does not count."""
    return any(mark in f"\n{output}" for mark in ("\ndiff --git ", "\n@@ -", '"patch":', '"diff":'))


def _gaps(text: str, kept: list[Span]) -> list[Span]:
    edges = [0, *(edge for span in merged(kept) for edge in span), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if end - start >= _SMALLEST_GAP]


def _left_out(gaps: list[Span]) -> int:
    return sum(end - start for start, end in gaps)


def _with_its_name(text: str, start: int, end: int) -> Span:
    """Its line, or as much of it as says what the secret is."""
    line_end = text.find("\n", end) + 1 or len(text)
    return max(text.rfind("\n", 0, start) + 1, start - _SMALLEST_GAP), line_end if line_end - end < 200 else end


def _marked(text: str, gaps: list[Span]) -> str:
    parts, at, line = [], 0, 1
    for start, end in gaps:
        first = line + text.count("\n", at, start)
        line = first + text.count("\n", start, end)
        is_whole_lines = text[start - 1 : start] in ("", "\n") and text[end - 1] == "\n"
        parts += [text[at:start], f"[… {first}-{line - 1}]\n" if is_whole_lines else f"[… c{start + 1}-{end}]"]
        at = end
    return "".join(parts) + text[at:]


def _footer(text: str, gaps: list[Span], id: str, program: str) -> str:
    lines = sum(text.count("\n", *gap) for gap in gaps)
    total = text.count("\n") + (not text.endswith("\n"))
    count = (
        f"{lines:,} of {total:,} lines" if 2 * lines >= total else f"{_left_out(gaps):,} of {len(text):,} characters"
    )
    return f"{_FOOTER}{count}. `{program} show {id}` prints all; add :RANGE for one [… RANGE].]"


def _masked(text: str, secrets: list[Span]) -> str:
    """Each character keeps its place, so that the marks hold."""
    for start, end in secrets:
        text = text[:start] + "\n".join(_MASK * len(line) for line in text[start:end].split("\n")) + text[end:]
    return text
