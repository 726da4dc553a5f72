"""Which commits of this clone came from which pull request. Many projects rebase by hand, and then close it."""

import re
from collections.abc import Iterator
from sqlite3 import Connection

from memhooks.core import git, words
from memhooks.core.repo import Repo
from memhooks.local.reviews.index import WHOLE
from memhooks.local.reviews.kept import PullRequest

_FORMAT = "--format=%H%n%at %ct%n%an%n%ae%n%B"
_IN_SUBJECT = re.compile(r"\(#(\d+)\)$|^Merge (?:pull request |PR |[\w./-]*)#(\d+)")
_IN_TRAILER = re.compile(
    r"(?im)^(?:closes|merges|pr-url|pull[ -]request|pr):? +(?:(?:#|gh-)(\d+)|(https?://\S+\d))\.?$"
)
_OPENING_WORDS = 12
# A commit much older than a pull request means another by that number: the upstream's, if this project is a fork.
_SLACK_SECONDS = 30 * 86_400


def claims_of(pull: PullRequest) -> dict[str, int]:
    """The signs of its commits, each with the part of it that it stands for."""
    claims = {}
    for part, commit in enumerate(pull.commits):
        claims[commit.sha] = claims[f"{commit.time} {commit.subject}"] = part
    signs = [pull.landed_as, pull.description.address, f"#{pull.number}"]
    return claims | dict.fromkeys(filter(None, signs), WHOLE)


def opening_of(description: str) -> str:
    """Enough to tell whether a commit message repeats it."""
    return " ".join(words.words(description)[:_OPENING_WORDS])


def settle(repo: Repo, db: Connection, head: str, settled: list[str]) -> None:
    """Note the landings and authors of the commits that `head` has beyond those that are `settled`."""
    query = "SELECT sign, pull, part, opened, opening FROM claims JOIN pulls ON id = pull WHERE sign IN "
    options = ("-z", _FORMAT, "--ignore-missing", head, *(f"^{sha}" for sha in settled), "--")
    authors = set()
    for record in git.records(repo, "log", *options, separator=b"\0", env=git.SMALL_CACHES):
        sha, times, name, email, message = f"{record.decode(errors='replace')}\n".split("\n", 4)
        authors |= {name.lower(), email.lower().partition("@")[0].rpartition("+")[2]}
        written, _, committed = times.partition(" ")
        signs = [*_signs(sha, written, message)][:100]
        for sign, pull, part, opened, opening in db.execute(f"{query}({','.join('?' * len(signs))})", signs).fetchall():
            if sign.startswith("#") and committed.isdecimal() and int(committed) < opened - _SLACK_SECONDS:
                continue
            echoes = bool(opening) and opening in " ".join(words.words(message))
            db.execute("INSERT OR IGNORE INTO landings VALUES (?, ?, ?, ?)", (sha, pull, part, echoes))
    db.executemany("INSERT OR IGNORE INTO authors VALUES (?)", ((name,) for name in authors))


def _signs(sha: str, time: str, message: str) -> Iterator[str]:
    subject = message.partition("\n")[0].strip()
    yield sha
    yield f"{time} {subject}"
    for squashed, merged in _IN_SUBJECT.findall(subject):
        yield f"#{squashed or merged}"
    for number, address in _IN_TRAILER.findall(message):
        yield address or f"#{number}"
