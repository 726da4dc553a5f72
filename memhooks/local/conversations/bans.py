"""Names that the user ruled out for the whole project, as in "never use SQLAlchemy here". In doubt, it is no ban."""

import re

from memhooks.core import words
from memhooks.local.conversations.excerpts import Excerpt
from memhooks.local.conversations.stances import REASON, plain, sentences

_PASTE_CHARS = 1800
_NAME = r"`?[a-z]\w{2,}(?:\.js)?(?:\(\))?`?"
# It must be a clause of its own: a ban "for the tests" or "unless it is faster" is narrower than can be checked.
_BAN = re.compile(
    r"(?:^|[,;:—–] ?|- )(?:(?:and|also|but|so|please) )*(?P<we>we )?"
    r"(?:(?P<firm>(?:must |should )?never(?: ever)?|must not|(?:don['’]?t|do not) ever)"
    r"|don['’]?t|do not|can(?:no|['’])t)"
    rf" (?:use|import|call) (?:the )?(?P<names>{_NAME}(?:(?:,? n?or |, (?=\S+ or )){_NAME})*)"
    r"(?: (?:library|package|module|crate))?"
    r"(?: here| again|(?P<wide> anywhere| at all| in (?:this|the|our) (?:project|repo|repository|codebase)))*"
    r"(?= ?[,;:—–(]| -|[.!]?$| (?:because|since)\b)",
    re.IGNORECASE,
)
_LIMITED = re.compile(
    r"(?i)\b(?:unless|except|until|yet|for now|today|if|when|only|this (?:time|file|function|task)|^(?:in|for))\b"
)


def bans_in(excerpt: Excerpt) -> dict[str, str]:
    """Each name as it was spelled, with the user's message. What answered an edit holds in that file alone."""
    found: dict[str, str] = {}
    answers = {said for _, said in excerpt.rejected}
    for exchange in excerpt.exchanges:
        said = exchange.said
        found = {name: ban for name, ban in found.items() if name.lower() not in said.lower()}
        if exchange.is_users and said not in answers and len(said) <= _PASTE_CHARS:
            found |= dict.fromkeys(banned(said), said)
    return found


def banned(said: str) -> list[str]:
    """A mere "don't" may be meant for the task at hand, so it needs a reason or the whole project as its scope."""
    names = []
    for sentence in (found[0].strip() for found in sentences(" ".join(said.split("```")[::2]))):
        ban = _BAN.search(sentence)
        if not ban or sentence.endswith("?") or _LIMITED.search(sentence):
            continue
        if (ban["firm"] and not ban["we"]) or ban["wide"] or REASON.search(plain(sentence)):
            names += re.findall(r"\w{3,}", ban["names"])
    return [name for name in names if name.lower() not in words.STOP_WORDS and name != "nor"]
