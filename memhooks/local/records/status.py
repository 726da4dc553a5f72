"""Whether a record still stands, by what it says."""

import re

from memhooks.core.quoting import is_token
from memhooks.local.records.head import Head, plain

_ENDED = r"(super[sc]eded|deprecated|rejected|obsolete|withdrawn|reverted|replaced)"
_BY = r"(?:(?: (?:on|in) [\d-]+)? by:? +\[?((?:ADR )?[^\s\]]+))"
_STATED = re.compile(
    rf"(?i)(?:\W*(?:accepted|approved)\b[^a-z]*(?:but |and |now |then |later )*)?[^a-z]*{_ENDED}d?{_BY}?"
)
_SENTENCE = re.compile(
    r"(?i)\W*this(?: (?:adr|rfc|record|document|decision|proposal|design|note|page))* (?:is|was|has been)"
    rf"(?: now| since| later)? {_ENDED}\b{_BY}?"
)
_SUCCEEDED = re.compile(rf"(?i)\W*(super[sc]eded){_BY}")
# "Deprecated" alone is a notice; "Deprecated flags stay" is not.
_NOTICE = re.compile(rf"(?i)\W*{_ENDED}(?:{_BY}|\W*$|[.:!]| [-—(])")
_IN_TITLE = re.compile(rf"(?i:[\[(]{_ENDED}{_BY}?[\])]| [-—] {_ENDED}$)|\b(SUPERSEDED|DEPRECATED|REJECTED|OBSOLETE):")
_NOTHING = re.compile(r"(?i)\W*(?:n/?a|none|nothing|null|tbd|not .*|no)?\W*$|[{<]")


def status_of(stated: str, successor: str, head: Head) -> str:
    """Empty while the record is current. `stated` and `successor` are from its frontmatter."""
    successors = [successor, *head.fields.get("superseded by", ()), *head.fields.get("replaced by", ())]
    for name in successors:
        if not _NOTHING.match(name):
            return f"superseded by {name}" if _is_name(name) else "superseded"
    statuses = [plain(stated)] if stated else head.fields.get("status", [])[:1]
    found = [
        *map(_STATED.match, statuses),
        *map(_NOTICE.match, head.fields.get("status", [])[1:4] if not stated else ()),
        *map(_SENTENCE.match, head.opening),
        *map(_SUCCEEDED.match, head.opening),
        *map(_NOTICE.match, head.callouts),
        _IN_TITLE.search(head.title),
    ]
    for match in filter(None, found):
        word, name, *_ = *filter(None, match.groups()), ""
        name = name.rstrip(".,;:)")
        if not (name and _NOTHING.match(name)):
            return word.lower() + f" by {name}" * (_is_name(name) and not name.isalpha())
    return ""


def _is_name(successor: str) -> bool:
    """A status stands on our own line, so it holds none of the record's prose."""
    return is_token(re.sub(r"\AADR (?=\d)", "ADR", successor))
