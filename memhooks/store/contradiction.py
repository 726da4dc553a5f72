"""Whether two texts with most words in common may say different things. In doubt they may: that costs only a merge."""

import re
from difflib import SequenceMatcher

from memhooks.core.words import STOP_WORDS, words

Claim = tuple[str, ...]  # the words that carry a text's meaning, in order

# Words that turn a statement round, or say that it has changed.
_TURN = re.compile(
    r"""no|not|never|none|nor|neither|nothing|cannot|without|except|unless|only|off|instead|rather|anymore|now|formerly
    |before|after|above|below|more|less|false|wrong|obsolete|unsafe|<|>
    |(avoid|stop|ban|forbid|prohibit|disabl|disallow|deprecat|revert|skip|drop|remov)(e|e?s|[dnp]?ed|[dnp]?ing|den)?""",
    re.VERBOSE,
)
# With one of these, the order of the other words matters.
_ORDERING = frozenset(["over", "than", "then", "first", "from", "to", "into", "if", "when"])


def claim_of(text: str) -> Claim:
    spelled = re.sub(r"(?i)\b(?:\w+n['’]t|do?e?s?nt)\b|!=", " not ", text)
    pieces = (word for piece in re.split(r"([<>])", spelled) for word in words(piece) or re.findall("[<>]", piece))
    return tuple(word for word in pieces if word not in STOP_WORDS or word in _ORDERING or _TURN.fullmatch(word))


def may_contradict(one: Claim, other: Claim) -> bool:
    """They agree if one only adds detail to the other, or says the same in another order."""
    if _turns(one) != _turns(other):
        return True
    changes = [change for change in SequenceMatcher(None, one, other).get_opcodes() if change[0] != "equal"]
    if any(
        kind == "replace" and set(one[start:end]) - set(other) and set(other[begin:stop]) - set(one)
        for kind, start, end, begin, stop in changes
    ):
        return True
    removed = {word for _, start, end, _, _ in changes for word in one[start:end]}
    added = {word for _, _, _, begin, stop in changes for word in other[begin:stop]}
    return bool(removed & added and _ORDERING.intersection(one, other))


def _turns(claim: Claim) -> list[Claim]:
    """Each such word with the two after it, which say what it applies to."""
    return sorted(claim[at : at + 3] for at, word in enumerate(claim) if _TURN.fullmatch(word))
