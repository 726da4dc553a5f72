"""What a commit message is worth as a memory, and which earlier commits it speaks of."""

import functools
import re
import zlib
from typing import NamedTuple

from memhooks.core import words
from memhooks.core.redact import scrub
from memhooks.local.commits.history import BOT, COSMETIC, REASON, TELLING

_MAX_CHARS = 16_000
_SHORT_CHARS = 200
_MIN_TELLING_WORDS = 2
_FILLER = frozenset(
    """add added adding adds address addressed adjust again amend another attempt better bit branch bug bugfix bugs
    bump change changed changes checkpoint chore ci clean cleanup cleanups code comment comments commit commits feat
    feedback file files final finally first fix fixed fixes fixing fixup fmt format formatting hotfix improve
    improved improvement improvements init initial issue issues last lint little main master md merge minor misc new
    nit nits ok oops pr progress quick readme refactor refactoring remove removed rename review save small squash
    stuff style temp test testing tests tidy tmp todo try trying tweak tweaks typo typos update updated updates
    updating upload various version whitespace wip work working works""".split()  # noqa: SIM905
)
_BOILERPLATE = re.compile(
    r"\n(?:[\w-]+-(?:[bB]y|[iI]d|[oO]n|to|with):|(?:Cc|CC|Bug|Refs?|PR-URL|git-svn-id):|\(cherry picked from"
    r"|(?:Closes|Fixes|Resolves|Updates|Refs?|See):? +(?:\S*#\d|http)|Merge (?:pull request|(?:remote-tracking )?branch"
    r"|tag|commit|[0-9a-f]{7})|#? ?Conflicts:|#\t|This reverts commit \w+\.$|\W*Generated with |-{4,}$).*",
    re.MULTILINE,
)
_FILE_NAME = re.compile(r"(?<!\S)[\w./-]*\w\.[a-z]{1,4}(?![\w:(])", re.ASCII)
_HASH = re.compile(r"[0-9a-f](?<!\w.)[0-9a-f]{6,63}\b")
_REVERTS = re.compile(r"(?im)(?:^\W*|\bthis |^[\w/-]+: )reverts?(?: commit)?:?\s+([0-9a-f]{7,64})\b")
_PARTLY = re.compile(r"(?i)\bpart(?:ly|ial|ially)\s+revert|\breverts?\s+(?:\w+\s+)?parts?\s+of\b")
_REVERTED_SUBJECT = re.compile(r'(?i)revert:? "(.+)"')
_COMPOUND = re.compile(r"\b(?:[A-Z]{2,}+[a-z]{2}|[A-Z]*+[a-z0-9]*+[A-Z_])\w*", re.ASCII)
_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|white ?space|(?:re)?indent\w*|reformat\w*|formatting|clang-format"
    r"|(?:code|coding) ?style|style|cosmetics?"
    r"|lint\w*|clippy|prettier|\w+fmt|copyright|tidy\w*|nits?|comments?)\b"
)
_REASONS = ("because", "since ", "otherwise", "so that", "to avoid", "to prevent", "instead", "caused", "due to", "why")


class Message(NamedTuple):
    text: str
    title_words: str
    body_words: str
    traits: int
    prose_length: int
    fingerprint: int  # equal for messages that say the same
    subject_fingerprint: int
    cites: list[str]  # hashes, perhaps abbreviated
    reverts: list[str]
    reverts_subject: str


def read_message(raw: str, author: str) -> Message:
    text = scrub(raw.strip()).strip()
    if len(text) > _MAX_CHARS:
        text = text[:_MAX_CHARS] + " […]"
    prose = prose_of(text)
    title, _, body = prose.partition("\n")
    lowered = prose.lower()
    marks = (
        TELLING * _is_telling(lowered)
        | REASON * any(map(lowered.__contains__, _REASONS))
        | COSMETIC * bool(_COSMETIC.search(title.lower()))
        | BOT * ("[bot]" in author or author.lower().endswith((" bot", "-bot")))
    )
    is_revert = "evert" in text and not _PARTLY.search(text)
    quoted = _REVERTED_SUBJECT.match(text) if is_revert else None
    return Message(
        text,
        searchable(title),
        searchable(body),
        marks,
        len(prose),
        fingerprint(prose),
        fingerprint(text.partition("\n")[0]),
        _HASH.findall(text),
        _REVERTS.findall(text) if is_revert else [],
        quoted[1] if quoted else "",
    )


def prose_of(message: str) -> str:
    """A message without its trailers and the lines that tools write."""
    return _BOILERPLATE.sub("", "\n" + message).strip()


def fingerprint(text: str) -> int:
    data = " ".join(text.lower().split()).encode()
    return zlib.crc32(data) << 31 ^ zlib.adler32(data)


def searchable(text: str) -> str:
    """Text in which SQLite's tokenizer finds every term that `words.terms` would."""
    if not text.isascii():
        return " ".join(words.terms(text))
    if "_" not in text and text[1:].islower():
        return text
    return " ".join((text, *map(_parts_of, _COMPOUND.findall(text))))


@functools.lru_cache(maxsize=20_000)
def _parts_of(identifier: str) -> str:
    return " ".join(words.terms(identifier))


def _is_telling(prose: str) -> bool:
    """Whether anything is left once "fix", "wip" and their kind, and file names, are set aside."""
    plain = {word for word in prose[:120].split()[:-1] if len(word) > 2 and word.isascii() and word.isalpha()}
    if len(plain - _FILLER - words.STOP_WORDS) >= _MIN_TELLING_WORDS:  # the usual case, found quickly
        return True
    found = set()
    prose = _FILE_NAME.sub("", prose) if len(prose) < _SHORT_CHARS and "." in prose else prose
    for word in words.names(prose) if prose.isascii() else words.terms(prose):
        if (
            len(word) > 1
            and word not in _FILLER
            and word not in words.STOP_WORDS
            and not word.lstrip("v")[:1].isdigit()
        ):
            found.add(word)
            if len(found) == _MIN_TELLING_WORDS:
                return True
    return False
