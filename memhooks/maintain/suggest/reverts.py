"""Changes that were tried and taken back: the mistakes that an agent is likeliest to make again."""

import re
from collections.abc import Iterator

from memhooks.maintain.suggest.model import MAX_TITLE, Lead, in_quotes
from memhooks.maintain.suggest.past import Commit, Past, home_of, named_by
from memhooks.maintain.suggest.topics import is_upkeep, subject_of

# "Revert to X" names what came back, and not what went.
_REVERT = re.compile(r'(?i)(?:[\w/.-]+: )?revert:? (?:"(.+)"|(?!some |[^:;,]*\bto )([^":;,]+).*)')
_SAYS_NOTHING = re.compile(r"(?i)\b(?:revert|reapply|commit|previous|[0-9a-f]{7,64})\b")
_SLIP = re.compile(r"(?i)accident|by mistake|prematurely|too early|wrong (?:branch|commit)|re-?land|re-?appl")
_EXPLAINED = 30  # characters of a body that can hold a reason
_TRIAL_SECONDS = 5 * 365 * 86_400  # what stood longer was retired, and did not fail
_UNEXPLAINED_STRENGTH = 0.2


def leads(past: Past) -> Iterator[Lead]:
    history = past.history
    undone = {revert.id: earlier for earlier, reverts in past.links(reverts=True).items() for revert in reverts}
    last_with_subject = {commit.subject: commit.id for commit in reversed(past.commits.values())}
    for revert in past.commits.values():
        if not revert.code or not (revert.id in undone or _REVERT.fullmatch(revert.subject)):
            continue
        originals = [history.memory(undone[revert.id])] if revert.id in undone else []
        title = subject_of(originals[0].title if originals else _quoted_title(revert))
        came_back = last_with_subject.get(title, 0) > revert.id or history.reverted_by(revert.id)
        if came_back or len(title) > MAX_TITLE or _SAYS_NOTHING.search(title) or _SLIP.search(revert.text):
            continue
        if is_upkeep(title) or (originals and revert.time - history.time_of(undone[revert.id]) > _TRIAL_SECONDS):
            continue
        is_explained = revert.body_length >= _EXPLAINED or not revert.subject.rstrip('"').endswith(title)
        files = named_by(title, revert.code)
        yield Lead(
            "revert",
            [f"Why was {in_quotes(title)} reverted?"],
            "tried and reverted",
            files,
            home_of(files),
            revert.weight * (3 if is_explained else _UNEXPLAINED_STRENGTH),
            [history.memory(revert.id)],
            originals,
        )


def _quoted_title(revert: Commit) -> str:
    match = _REVERT.fullmatch(revert.subject)
    assert match
    return match[1] or match[2]
