"""What kind of change a commit message tells of, and what it is about."""

import re
from itertools import pairwise

from memhooks.core.words import STOP_WORDS, unique

_FIX = re.compile(r"(?i)\b(?:(?:bug|hot)?fix(?:e[sd])?|regress\w*|crash\w*|leak\w*|race|deadlock|overflow|broken?)\b")
_REPORT = re.compile(r"(?i)\bregress|^(?:reported-by|bug):|^fix(?:es|ed)?:? +(?:\S*#\d|http|[0-9a-f]{7})", re.MULTILINE)
_UPKEEP = re.compile(
    r"(?i)\b(?:warnings?|build|compil\w+|tests?|ci|docs?|typing|type (?:annotations|hints|signature)|mypy|unused"
    r"|coverity|analyzer|refactor\w*|simplify|optimi[sz]e|unify|rename|clean ?up|bump|release)\b|\B-W[a-z]"
)
_PULL_REQUEST = re.compile(r"\s*\(#\d+\)$")
_FEATURE = re.compile(r"(?i)\b(?:add(?:s|ed)?|implement\w*|support|feat)\b")
_AREA = re.compile(r"^(?:[\w/.{},*()!+-]+:\s+)+")
_IDENTIFIER = re.compile(
    r"(?<![\w/-])(?=\w*(?:[A-Za-z\d]_[A-Za-z]|[a-z][A-Z][a-z]))[A-Za-z_]\w{5,}(?![\w/]|\.[a-z]{1,3}\b)", re.ASCII
)
# Words for a kind of fault or of change, which name no part of a program.
_GENERIC = frozenset(
    """add allow another avoid bad behavior behaviour broken bug bugfix call calls case cases change check checks code
    condition correct correctly crash data deref dereference double edge ensure error errors fail failure fix fixed
    fixes free function handle handling hotfix incorrect instead invalid issue issues leak leaks logic memory minor
    missing new null overflow pointer possible potential prevent problem proper properly race regression remove return
    set support update value values wrong""".split()  # noqa: SIM905
)


def subject_of(message: str) -> str:
    return _PULL_REQUEST.sub("", message.partition("\n")[0]).lstrip("-* ")


def is_upkeep(subject: str) -> bool:
    """Whether a change is about the build, the tools or the code's looks, and not about what the program does."""
    return bool(_UPKEEP.search(subject))


def is_fix(message: str) -> bool:
    """A new feature may close a report too."""
    subject = subject_of(message)
    return bool(_FIX.search(subject) or (_REPORT.search(message) and not _FEATURE.search(subject)))


def topics_of(subject: str) -> list[str]:
    """Its identifiers, its pairs of specific words, and those words alone."""
    subject = _AREA.sub("", subject)
    tokens = _tokens(_IDENTIFIER.sub(".", subject))
    pairs = (pair for pair in pairwise(tokens) if all(map(_is_specific, pair)))
    return unique([*_IDENTIFIER.findall(subject), *map(" ".join, pairs), *filter(_is_specific, tokens)])


def is_identifier(topic: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(topic))


def _tokens(text: str) -> list[str]:
    return re.findall(r"\w+(?:[-/']\w+)*|\S", text.lower())


def _is_specific(word: str) -> bool:
    is_plain = len(word) > 2 and word[0].isalpha() and not word.endswith("ly") and "_" not in word and "'" not in word
    return is_plain and word not in STOP_WORDS and word not in _GENERIC
