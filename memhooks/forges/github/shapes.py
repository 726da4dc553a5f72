"""GitHub's JSON as a pull request of ours. The API and a backup give the same objects."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from memhooks.core.errors import MemHooksError
from memhooks.local.reviews.kept import Comment, Commit, PullRequest, Role, Thread

Json = dict[str, Any]

_ROLES: dict[str, Role] = {
    "OWNER": "member",
    "MEMBER": "member",
    "COLLABORATOR": "collaborator",
    "CONTRIBUTOR": "contributor",
}
_CONTEXT_LINES, _MOST_LINES = 8, 30


class ShapeError(MemHooksError):
    """The JSON is not what GitHub gives."""


@contextmanager
def expected(subject: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "it is cut short or of another kind"
        raise ShapeError(f"{subject} is not a pull request in GitHub's JSON: {cause}") from None


def seconds(time: str | None) -> int:
    return int(datetime.fromisoformat(time).timestamp()) if time else 0


def updated(pull: Json) -> int:
    return seconds(pull.get("updated_at") or pull.get("created_at"))


def pull_request(pull: Json, discussion: list[Json], review_comments: list[Json], commits: list[Commit]) -> PullRequest:
    """`discussion` holds comments and reviews. A pending review is a draft, which only its author can see."""
    is_merged = bool(pull.get("merged_at") or pull.get("merged"))
    drafts = {one["id"] for one in discussion if str(one.get("state")).upper() == "PENDING"}
    said = [_comment(one, pull) for one in discussion if one.get("body") and one.get("id") not in drafts]
    threads: dict[int, Thread] = {}
    for one in sorted(review_comments, key=lambda one: one["id"]):
        if one.get("pull_request_review_id") not in drafts:
            root = one.get("in_reply_to_id") or one["id"]
            threads[one["id"]] = threads[root] = threads.get(root) or _thread(one)
            threads[root].comments.append(_comment(one, pull, "discussion_r"))
    return PullRequest(
        number=pull["number"],
        title=pull["title"] or "",
        state="merged" if is_merged else "open" if pull["state"] == "open" else "closed",
        description=_comment(pull, pull),
        updated=updated(pull),
        merged_by=(pull.get("merged_by") or {}).get("login", ""),
        landed_as=(pull.get("merge_commit_sha") or "") if is_merged else "",  # otherwise it names a trial merge
        commits=commits or [Commit(head["sha"], 0, "") for head in [pull.get("head") or {}] if head.get("sha")],
        discussion=sorted(said, key=lambda comment: comment.time),
        threads=[*{id(thread): thread for thread in threads.values()}.values()],
    )


def commit(sha: str, details: Json) -> Commit:
    subject = (details.get("message") or "").partition("\n")[0].strip()
    return Commit(sha, seconds((details.get("author") or {}).get("date")), subject)


def _comment(one: Json, pull: Json, anchor: str = "issuecomment-") -> Comment:
    user = one.get("user") or one.get("actor") or {}  # a deleted account has none
    login = user.get("login") or ""
    is_bot = user.get("type") == "Bot" or login.endswith(("[bot]", "-bot", "-robot", "Bot"))
    return Comment(
        address=one.get("html_url") or f"{pull['html_url']}#{anchor}{one['id']}",
        author=login,
        role="bot" if is_bot else _ROLES.get(one.get("author_association") or "", "outsider"),
        time=seconds(one.get("created_at") or one.get("submitted_at")),
        text=(one.get("body") or "").replace("\r\n", "\n").strip(),
    )


def _thread(one: Json) -> Thread:
    """A comment's hunk ends at the line that it is about."""
    hunk = [line for line in (one.get("diff_hunk") or "").split("\n")[1:] if line[:1] in ("+", "-", " ")]
    other_side = "+" if hunk and hunk[-1].startswith("-") else "-"
    code = [line[1:].rstrip() for line in hunk if line[0] != other_side and one.get("subject_type") != "file"]
    line = one.get("original_line") or 0
    length = min(max(line - (one.get("original_start_line") or line) + 1, 1), _MOST_LINES)
    return Thread(one["path"], line, length, code[-length - _CONTEXT_LINES :], [])
