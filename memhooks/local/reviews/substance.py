"""How much some comments say, once approvals, nits, courtesies and what they quote are set aside."""

import re
from collections.abc import Sequence

from memhooks.core import words
from memhooks.local.reviews.kept import Comment

_NOT_PROSE = re.compile(r"(?ms)^ *```.*?(?:^ *```|\Z)|^ *>[^\n]*|https?://\S+|@[\w-]+|\b[0-9a-f]{7,64}\b")
_NIT = re.compile(
    r"(?i)\W*(?:\w+[ -]){0,2}?(?:[µμu]?nit(?:s|pick\w*)?|typos?|spelling|grammar|white ?space|indent\w*)\b"
    r"|\W*(?:(?:style|minor|optional|cosmetic|formatting)\W*[:)\]]|s/)"
)
_APPROVAL = re.compile(
    r"(?i)\W*(?:\w+[ ,.!-]+){0,3}?"
    r"(?:(?:re|ut|t|cr)?ack|lgtm|sgtm|approved?|approving|looks? (?:good|great|fine)|ship it)\b"
)
_REASON = re.compile(
    r"(?i)\b(?:because|since|otherwise|so that|to (?:avoid|prevent|ensure)|on purpose|intentional\w*|deliberate\w*"
    r"|reason|must|never|cannot|can't|would (?:break|fail|leak|be)|breaks?|unsafe|guarantee\w*|requires?|due to)\b"
)
_COURTESIES = frozenset(
    """ack add added address addressed agree agreed catch change changed commit done fine fix fixed fixing good great
    indeed latest lgtm looks merge merged merging nice oh ok okay oops ping point pr push pushed ready rebase rebased
    remove removed resolved review right sense sorry sounds squash squashed sure thank thanks think update updated
    work yeah yep yes""".split()  # noqa: SIM905
)
_FEWEST_TERMS = 4
_DEBATE_TERMS = 30  # a nit or an approval that leads to this much more was not only that
_AMPLE_TERMS = 60


def worth_of(comments: Sequence[Comment]) -> float:
    """From 0, for what says nothing, to 1. Half is for its length, and half for giving reasons."""
    texts = [_NOT_PROSE.sub(" ", comment.text).strip() for comment in comments if comment.role != "bot"]
    if texts and _NIT.match(texts[0]):
        texts = texts[1:] if len(_terms(texts[1:])) >= _DEBATE_TERMS else []
    texts = [text for text in texts if not _APPROVAL.match(text) or _is_argued(text)]
    if (count := len(_terms(texts))) < _FEWEST_TERMS:
        return 0
    reasons = len(_REASON.findall(" ".join(texts)))
    return round(min(count / _AMPLE_TERMS, 1) / 2 + min(reasons, 2) / 4, 3)


def _is_argued(text: str) -> bool:
    return bool(_REASON.search(text)) and len(_terms([text])) >= _DEBATE_TERMS / 3


def _terms(texts: list[str]) -> set[str]:
    return set(words.terms(" ".join(texts))) - _COURTESIES
