"""What a commit message is worth as a memory, and which earlier commits it speaks of."""

import functools
import re
import zlib
from collections.abc import Container
from typing import NamedTuple

from memhooks.core import words
from memhooks.core.redact import scrub
from memhooks.local.commits.cleaning import authors_words
from memhooks.local.commits.history import BOT, BUMP, COSMETIC, REASON, TELLING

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
_COMMON = _FILLER | words.STOP_WORDS
_BOILERPLATE = re.compile(
    r"\n(?:[\w-]+-(?:[bB]y|[iI]d|[oO]n|to|with):|(?:Cc|CC|Bug|Refs?|PR-URL|git-svn-id):|\(cherry picked from"
    r"|(?:Closes|Fixes|Resolves|Updates|Refs?|See):? +(?:\S*#\d|http)|Merge (?:pull request|(?:remote-tracking )?branch"
    r"|tag|commit|[0-9a-f]{7})|#? ?Conflicts:|#\t|This reverts commit \w+\.$|\W*Generated with |-{4,}$"
    r"|See merge request \S+$|Merged in \S+ \(pull request|Reverts \S*#\d+$).*",
    re.MULTILINE,
)
# Whole lines that editors, forges and other tools offer or write, whatever the change was.
_STOCK = re.compile(
    r"^(?:\* )?(?:(?:apply|applied|commit) (?:\d+ |batched )?(?:code review )?suggest\S+(?: changes?)?"
    r"(?: from (?:code review|@\S+)| to \d+ file\S*)?"
    r"|(?:address\w*|appl\w+|respond\w* to|incorporate\w*|resolve\w*|fix\w*)(?: (?:the|code|pr|review\w*'?s?|merge))*"
    r" (?:comments?|feedback|suggestions?|remarks|conflicts?)(?: from \S+(?: review)?)?"
    r"|add files via upload|initial plan|empty commit|no message|\(no (?:commit message|description set)\)"
    r"|\*+ empty log message \*+|(?:re-?)?(?:trigger|run) (?:ci|build|pipeline)|potential fix for pull request finding"
    r"|(?:\[pre-commit\.ci\] )?auto fixes from pre-commit.*|for more information, see https://pre-commit\.ci"
    r"|\[autofix\.ci\] apply automated fixes.*"
    r"|apply (?:automatic|automated|[\w-]+(?:fmt|fixer|format)) (?:changes|fixes)"
    r"|\S+ (?:edited|created|deleted) online with bitbucket|created using (?:colab\w*|spr .*)|version packages"
    r"|auto[ -]?(?:commit|save|sync|update)\w*(?: changes)?|(?:wip|index) on \S+: [0-9a-f]{7}.*"
    r"|(?:[\w-]+:? ){0,3}(?:sync|backup|snapshot|checkpoint|export|auto-?\w+|update)\w*:?(?: at| on| -)?"
    r" \(?\d{4}-\d\d-\d\d[\d tz:.+)-]*(?:utc)?)\.?(?: \(#\d+\))?$",
    re.MULTILINE,
)
# A ticket's key, an emoji's code, or an order to CI.
_LABEL = re.compile(r"\b[A-Z][A-Z\d]+-\d+\b|(?<![\w:]):[a-z][a-z\d_+-]+:(?!\w)|\[(?:skip ci|ci skip|no ci)\]")
_STANDARD = re.compile(r"(?:UTF|SHA|ISO|RFC|CVE|AES|HTTP|TLS|PEP)-")
_SCOPE = re.compile(r"^[\s*]*(?:(?:[\w./-]+(?:\([^)\n]*\))?!?:(?!\S)|\[[^\]\n]{0,30}\]|(?:fixup|squash)!) *)+", re.M)
_FIRST_SCOPE = re.compile(r"^\S+: ")
_BUMP = re.compile(
    r"(?:\S+: |\[\w+\] |\W+ )*(?:(?:bump|update|upgrade) \S+ (?:requirement )?from \S*\d\S* to \S*\d|bump the \S+ group"
    r"|update (?:dependency|module|rust crate|plugin) \S+ to \S*\d|update \S+ (?:action|digest|docker tag) to "
    r"|update all (?:non-major )?dependencies|lock file maintenance|pre-commit autoupdate)"
)
_BOTS_BUMP = re.compile(r"\b(?:bump|deps|dependenc)|\b(?:update|upgrade) .*\d")
_NUMBER = re.compile(
    r"\(#(\d{1,9})\)$|^Merge pull request #(\d{1,9})|^Merged PR (\d{1,9}):|\(pull request #(\d{1,9})\)$"
)
_GITLAB_NUMBER = re.compile(r"\nSee merge request \S*!(\d{1,9})$")
_NUMBERS = re.compile(r" \(#\d+\)")
_FILE_NAME = re.compile(r"(?<!\S)[\w./-]*\w\.[a-z]{1,4}(?![\w:(])", re.ASCII)
_HASH = re.compile(r"[0-9a-f](?<!\w.)[0-9a-f]{6,63}\b")
_REVERTS = re.compile(r"(?im)(?:^\W*|\bthis |^[\w/-]+: )reverts?(?: commit)?:?\s+([0-9a-f]{7,64})\b")
_PARTLY = re.compile(r"(?i)\bpart(?:ly|ial|ially)\s+revert|\breverts?\s+(?:\w+\s+)?parts?\s+of\b")
_REVERTED_SUBJECT = re.compile(r'(?i)(?:[\w()-]+: )?(revert|reapply):? "(.+)"|revert: (.+)')
_REVERTED_NUMBER = re.compile(
    r"(?im)(?:^\W*|\bthis (?:pr |commit )?|^[\w/()-]+: )reverts?:?(?: pr| (?:pull|merge) request)?"
    r"\s+(?:[\w./-]*[#!]|https?://\S+/(?:pull|merge_requests)/)(\d{1,9})\b"
    r'|\Arevert\b.* \(#(\d{1,9})\)(?:"[^"\n]*| \(#\d+\))$'
)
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
    reverts_subject: int  # its fingerprint, or 0
    number: int  # of the pull request that it landed, or 0
    reverts_numbers: list[int]


def read_message(raw: str, author: str, form: Container[str] = ()) -> Message:
    subject, _, rest = raw.strip().partition("\n")
    if rest and (cleaned := authors_words(f".\n{rest}", form)[1:]) != f"\n{rest}":  # a subject is never markup
        raw = subject + cleaned
    text = scrub(raw.strip()).strip()
    if len(text) > _MAX_CHARS:
        text = text[:_MAX_CHARS] + " […]"
    prose = _without_trailers(text)
    title, _, body = prose.partition("\n")
    lowered = prose.lower()
    has_reason = any(map(lowered.__contains__, _REASONS))
    is_bot = "[bot]" in author or author.lower().endswith((" bot", "-bot"))
    is_bump = _is_bump(title.lower(), body, is_bot=is_bot, has_reason=has_reason)
    marks = (
        TELLING * _is_telling(prose)
        | REASON * has_reason
        | COSMETIC * bool(_COSMETIC.search(title.lower()))
        | BOT * (is_bot or is_bump)
        | BUMP * is_bump
    )
    is_revert = ("evert" in text or text.startswith("Reapply")) and not _PARTLY.search(text)
    return Message(
        text,
        searchable(title),
        searchable(body),
        marks,
        len(prose),
        fingerprint(prose),
        _subject_fingerprint(title or subject),
        _HASH.findall(text),
        _REVERTS.findall(text) if is_revert else [],
        _reverted_subject(text) if is_revert else 0,
        _number_of(subject.rstrip(), text),
        [int("".join(groups)) for groups in _REVERTED_NUMBER.findall(text)] if is_revert else [],
    )


def prose_of(message: str) -> str:
    """A message or a pull request's description without its trailers, its form and what tools write."""
    return _without_trailers(authors_words(message))


def _without_trailers(message: str) -> str:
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


def _subject_fingerprint(subject: str) -> int:
    """A forge adds the pull request's number to a subject, and leaves it out when it quotes one."""
    return fingerprint(_NUMBERS.sub("", subject) if "(#" in subject else subject)


def _reverted_subject(text: str) -> int:
    if not (quoted := _REVERTED_SUBJECT.match(text)):
        return 0
    is_second = (quoted[1] or "").lower() == "reapply"
    return _subject_fingerprint(f'Revert "{quoted[2]}"' if is_second else quoted[2] or quoted[3])


def _number_of(subject: str, text: str) -> int:
    found = _NUMBER.search(subject) if "#" in subject or subject.startswith("Merged") else None
    found = found or (_GITLAB_NUMBER.search(text) if subject.startswith("Merge") else None)
    return int("".join(found.groups(""))) if found else 0


def _is_bump(title: str, body: str, *, is_bot: bool, has_reason: bool) -> bool:
    """A bot's bump can land under a person's name, but one that a person explained is theirs."""
    if is_bot:
        return bool(_BUMP.match(title) or _BOTS_BUMP.search(title)) and not title.startswith("revert")
    is_bare = not has_reason and all(line.startswith(("Bumps ", "Updates ")) for line in body.split("\n") if line)
    return is_bare and bool(_BUMP.match(title))


def _is_telling(prose: str) -> bool:
    """Whether anything is left once stock lines, labels, "fix", "wip" and their kind, and file names are set aside."""
    subject = _FIRST_SCOPE.sub("", prose.partition("\n")[0].lower())
    plain = [word for word in subject.split() if word not in _COMMON and len(word) > 2 and word.isalpha()]
    is_unlabelled = subject.isascii() and subject.partition(" ")[0].isalpha() and "[" not in subject
    if len({*plain}) >= _MIN_TELLING_WORDS and is_unlabelled and not _STOCK.match(subject):  # the usual case
        return True
    prose = _STOCK.sub("", _LABEL.sub(lambda label: label[0] * bool(_STANDARD.match(label[0])), prose).lower().strip())
    # A scope says where, which is something only if the rest says what.
    return _has_words(_STOCK.sub("", _SCOPE.sub("", prose)), 1) and _has_words(prose, _MIN_TELLING_WORDS)


def _has_words(prose: str, count: int) -> bool:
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
            if len(found) == count:
                return True
    return False
