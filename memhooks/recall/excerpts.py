"""What a hook shows of a commit: its subject and the sentences that give the reason, verbatim, with cuts marked."""

from __future__ import annotations

import time

from memhooks.core import words
from memhooks.core.quoting import CUT, cut, quote, size, without_sign_offs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from memhooks.core.questions import Candidate
    from memhooks.core.repo import Repo

# A body this short stays whole. Of a longer one, the sentences that matter may take up to the larger size.
_WHOLE_BYTES, _MOST_BYTES = 500, 900
_MOST_BYTES_WHEN_YOUNG = 1600  # few commits compete there
_TERSE_BYTES = 60
_ID_LENGTH = 12
_REASON = frozenset(
    """because since otherwise so avoid avoids prevent prevents instead cause caused causes causing due why reason broke
    breaks broken regression failed fails crash crashed leak race deadlock previously would decided rejected tried
    incident outage""".split()  # noqa: SIM905
)
_LIMIT = frozenset("except exception exempt unless only never must cannot not don until always but keep".split())  # noqa: SIM905
_POINTERS = ("closes", "fixes", "resolves", "updates", "ref", "refs", "bug", "cc", "see")
_ABBREVIATIONS = ("e.g.", "i.e.", "vs.", "cf.")


def shorten(repo: Repo, chosen: Sequence[Candidate], prompt: str, deadline: float) -> None:
    """Give an excerpt to each commit that came for the task alone. A cue's best answer stays whole."""
    for candidate in chosen:
        if "worth" not in candidate.evidence or candidate.leads:
            continue
        if candidate.is_brief:
            subject, _, body = candidate.memory.text.strip().partition("\n")
            candidate.shown = quote(subject + CUT * bool(body))
        else:
            room = _MOST_BYTES_WHEN_YOUNG if candidate.evidence["young history"] else _MOST_BYTES
            text = excerpt(candidate.memory.text, prompt, room)
            candidate.shown = quote(text)
            if size(text.partition("\n")[2]) < _TERSE_BYTES:
                from memhooks.recall.added_tests import added_by

                if tests := added_by(repo, candidate.memory, (deadline - time.monotonic()) / 4):
                    candidate.shown += f"\nIt added the tests:\n{quote('; '.join(tests))}"


def excerpt(message: str, prompt: str, room: int = _MOST_BYTES) -> str:
    message = message.rstrip()
    subject = message.partition("\n")[0]
    sentences = [*_sentences(without_sign_offs(message), len(subject))]
    if sum(size(message[start:end]) for start, end in sentences) > _WHOLE_BYTES:
        sentences = _weightiest(message, sentences, {*words.terms(prompt)}, room)
    text, reached = subject, len(subject)
    for start, end in sentences:
        gap = message[reached:start]
        text += (f"{CUT}\n" if gap.strip() else "\n" if "\n" in gap else gap) + cut(message[start:end], room)
        reached = end
    return text + (CUT if reached < len(message) and not text.endswith(CUT) else "")


def _weightiest(message: str, sentences: list[tuple[int, int]], asked: set[str], room: int) -> list[tuple[int, int]]:
    def weight(span: tuple[int, int]) -> float:
        text = message[slice(*span)]
        own = {*words.words(text)}
        marks = 2 * bool(own & _REASON) + 2 * bool(own & _LIMIT) + any(word[0].isdigit() for word in own)
        is_log = text.count("\n") > 2 and sum(map(str.isalpha, text)) < 0.65 * len(text)
        return (marks + min(len(asked.intersection(words.terms(text))), 3) + (span == sentences[0])) / (1 + 4 * is_log)

    kept: list[tuple[int, int]] = []
    for worth, span in sorted(((weight(span), span) for span in sentences), key=lambda pair: -pair[0]):
        length = size(message[slice(*span)])
        if not kept or (worth >= 1 and length <= room):
            kept.append(span)
            room -= length
    return sorted(kept)


def _sentences(message: str, at: int) -> Iterator[tuple[int, int]]:
    """Where each starts and ends, from `at` on. A list's item is one, and a line that only points elsewhere is none."""
    start, end = None, at
    for line in message[at:].split("\n"):
        parts = line.split()
        is_prose = bool(parts) and not _only_points(parts)
        if start is not None and (not is_prose or parts[0] in ("-", "*")):
            yield start, end
            start = None
        seen = at
        for part in parts if is_prose else ():
            seen = message.index(part, seen)
            start = seen if start is None else start
            end = seen = seen + len(part)
            if (
                part[-1] in ".!?"
                and part.lstrip("(") not in _ABBREVIATIONS
                and not (part is parts[0] and len(part) < 4)
            ):
                yield start, end
                start = None
        at += len(line) + 1
    if start is not None:
        yield start, end


def _only_points(parts: list[str]) -> bool:
    first = parts[0].lower()
    is_trailer = len(parts) == 2 and "-" in first and first.endswith(":") and any(map(str.isdigit, parts[1]))
    if first.endswith(("-by:", "-id:")) or (is_trailer and parts[0][0].isupper() and len(parts[1]) >= _ID_LENGTH):
        return True
    return first.rstrip(":") in _POINTERS and len(parts) > 1 and all("#" in one or "://" in one for one in parts[1:])
