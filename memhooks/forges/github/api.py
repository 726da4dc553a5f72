"""A project's pull requests from the REST API, one request at a time as GitHub asks."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial

from memhooks.core.repo import Repo
from memhooks.forges.github import shapes
from memhooks.forges.github.login import login_for
from memhooks.forges.rest import Api, RefusedError
from memhooks.forges.table import Entry, Notify
from memhooks.local.reviews.kept import PullRequest

_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_DIFF_UNAVAILABLE = 422


class Project:
    def __init__(self, repo: Repo, choice: str, notify: Notify) -> None:
        login = login_for(repo, choice)
        hints = {
            401: f"the token from {login.origin} is wrong or has expired",
            403: f"the token from {login.origin} may not read the pull requests of {login.project}",
            404: f"there is no {login.project}, or the token from {login.origin} cannot see it",
        }
        self.name = f"{login.api} {login.project}"
        self.total = 0
        self._root = f"repos/{login.project}"
        self._api = Api(login.api, login.token, _HEADERS, hints, notify)

    def entries(self, since: int) -> Iterator[Entry]:
        """One that changes meanwhile moves to the front, so the pages may repeat another but skip none."""
        with closing(self._api):
            query = "state=all&sort=updated&direction=desc&per_page=100"
            for page, last_page in self._api.pages(f"{self._root}/pulls?{query}"):
                self.total = self.total or len(page) * max(last_page, 1)
                for pull in page:
                    with shapes.expected("an item of the list"):
                        address, number, updated = pull["html_url"], int(pull["number"]), shapes.updated(pull)
                    if updated < since:
                        return
                    yield Entry(address, number, updated, str(updated), partial(self._read, pull, number))

    def _read(self, pull: shapes.Json, number: int) -> PullRequest:
        def listed(part: str, kind: str = "pulls") -> list[shapes.Json]:
            try:
                return self._api.items(f"{self._root}/{kind}/{number}/{part}?per_page=100")
            except RefusedError as error:
                if error.status == _DIFF_UNAVAILABLE and part in ("commits", "files"):
                    return []
                raise

        with shapes.expected(f"number {number}"):
            commits = [shapes.commit(one["sha"], one["commit"]) for one in listed("commits")]
            discussion = listed("comments", "issues") + listed("reviews")
            whole = shapes.pull_request(pull, discussion, listed("comments"), commits)
            if whole.state != "merged":  # otherwise git knows
                whole.paths = [one["filename"] for one in listed("files")]
        return whole
