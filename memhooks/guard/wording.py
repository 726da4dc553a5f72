"""A repeat as a warning: a line of ours, and the reason as it was given."""

from __future__ import annotations

from memhooks.core.quoting import cut, inline, quote, token, without_sign_offs
from memhooks.guard.dossier import REVERTED, UNDONE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.guard.repeats import Repeat

_REASON_BYTES = 600


def headline(repeat: Repeat) -> str:
    first, last = repeat.span
    place = f"{token(repeat.path)}:{first}" + (f"-{last}" if last > first else "")
    if repeat.kind == REVERTED:
        return f"Warning: {place} repeats a change that was reverted on {repeat.date}, in commit {repeat.id[:8]}:"
    if repeat.kind == UNDONE:
        return f"Warning: {place} undoes commit {repeat.id[:8]} of {repeat.date}, which gave this reason:"
    status = f" [{inline(repeat.status)}]" if repeat.status else ""
    return f"Warning: {place} has what the user rejected on {repeat.date}, in conversation {token(repeat.id)}{status}:"


def reason(repeat: Repeat) -> str:
    """Without the line that git writes into a revert, which gives no reason."""
    lines = without_sign_offs(repeat.reason).split("\n")
    kept = [line for line in lines if line.strip() and not (line.startswith("This reverts commit") and len(line) < 62)]
    return cut("\n".join(kept or lines), _REASON_BYTES)


def warning(repeat: Repeat) -> str:
    return f"{headline(repeat)}\n{quote(reason(repeat))}"
