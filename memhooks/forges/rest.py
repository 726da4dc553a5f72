"""Reading lists from one REST API: by pages, within its rate limits, and with a token that goes nowhere else."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from typing import Any

import httpx

from memhooks import __version__
from memhooks.core.errors import MemHooksError
from memhooks.core.quoting import inline
from memhooks.core.redact import REDACTED, scrub
from memhooks.forges.table import Notify, OutageError

_TIMEOUT_SECONDS = 30
_RETRY_PAUSES = (0.5, 2)
_MOST_REDIRECTS = 5
_MOST_WAITS = 3
_SHORTEST_TOKEN = 8
_UNSTATED_WAIT = 60
# A person can watch a long wait, and stop it. A script or an agent would only hang.
_LONGEST_WAIT, _LONGEST_WATCHED_WAIT = 90, 3700


class RefusedError(MemHooksError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Api:
    """`hints` say, by HTTP status, what the user can do about a refusal."""

    def __init__(
        self, base: str, token: str, headers: Mapping[str, str], hints: Mapping[int, str], notify: Notify
    ) -> None:
        self._base = httpx.URL(base.rstrip("/") + "/")
        self._host = self._base.netloc.decode()
        self._token = token
        self._hints = hints
        self._notify = notify
        self._free_at = 0.0  # when the rate limit allows the next request
        self._client = httpx.Client(
            headers={**headers, "Authorization": f"Bearer {token}", "User-Agent": f"memhooks/{__version__}"},
            timeout=_TIMEOUT_SECONDS,
            trust_env=self._base.scheme == "https",  # a proxy could read plain HTTP
        )

    def close(self) -> None:
        self._client.close()

    def items(self, path: str) -> list[Any]:
        return [item for page, _ in self.pages(path) for item in page]

    def pages(self, path: str) -> Iterator[tuple[list[Any], int]]:
        """Each with the number of the last page, or 0 where that is not told."""
        url, seen = self._base.join(path), set()
        while url not in seen:
            seen.add(url)
            reply = self._get(url)
            try:
                page = json.loads(self._without_token(reply.text))
            except ValueError:
                page = None
            if not isinstance(page, list):
                raise MemHooksError(f"{self._host} did not answer with a list in JSON; is that the address of its API?")
            last = httpx.URL(reply.links.get("last", {}).get("url", "")).params.get("page", "")
            yield page, int(last) if last.isdecimal() else 0
            if "next" in reply.links:
                url = self._same_host(reply, reply.links["next"]["url"])

    def _get(self, url: httpx.URL) -> httpx.Response:
        pauses, waits, redirects = [*_RETRY_PAUSES], 0, 0
        while True:
            self._wait_for_limit()
            try:
                reply = self._client.get(url)
            except httpx.HTTPError as error:
                outage = f"cannot reach {self._host}: {self._plain(str(error) or type(error).__name__)}"
            else:
                self._free_at = time.time() + (wait := _wait_after(reply, waits))
                if reply.is_success:
                    return reply
                if reply.has_redirect_location and (redirects := redirects + 1) <= _MOST_REDIRECTS:
                    url = self._same_host(reply, reply.headers["location"])
                    continue
                if wait and reply.status_code in (403, 429):
                    if (waits := waits + 1) > _MOST_WAITS:
                        raise MemHooksError(f"{self._host}'s rate limit still holds after {_MOST_WAITS} waits")
                    continue
                if not reply.is_server_error:
                    raise RefusedError(self._cause(reply), reply.status_code)
                outage = self._cause(reply)
            if not pauses:
                raise OutageError(outage)
            time.sleep(pauses.pop(0))

    def _wait_for_limit(self) -> None:
        if (seconds := self._free_at - time.time()) <= 0:
            return
        cause = f"{self._host}'s rate limit is reached until {time.strftime('%H:%M:%S', time.localtime(self._free_at))}"
        if seconds > (_LONGEST_WATCHED_WAIT if sys.stderr.isatty() else _LONGEST_WAIT):
            raise MemHooksError(cause)
        self._notify(f"{cause}; waiting")
        time.sleep(seconds)

    def _same_host(self, reply: httpx.Response, target: str) -> httpx.URL:
        url, base = reply.url.join(target), self._base
        if (url.scheme, url.netloc, url.userinfo) != (base.scheme, base.netloc, b""):
            other = self._plain(f"{url.scheme}://{url.netloc.decode()}")
            raise MemHooksError(f"{self._host} pointed to another host, {other}, which is not given your token")
        return url

    def _cause(self, reply: httpx.Response) -> str:
        try:
            message = str(reply.json()["message"])
        except (ValueError, TypeError, LookupError):
            message = reply.reason_phrase
        hint = self._hints.get(reply.status_code)
        return f"{self._host} answered {reply.status_code} ({self._plain(message)})" + (f"; {hint}" if hint else "")

    def _plain(self, text: str) -> str:
        return inline(scrub(text.replace(self._token, REDACTED)))

    def _without_token(self, text: str) -> str:
        """Somebody may have pasted it into a comment."""
        return text.replace(self._token, REDACTED) if len(self._token) >= _SHORTEST_TOKEN else text


def _wait_after(reply: httpx.Response, earlier_waits: int) -> float:
    """The seconds for which no request may follow this reply."""
    after, left, reset = (
        reply.headers.get(name, "") for name in ("retry-after", "x-ratelimit-remaining", "x-ratelimit-reset")
    )
    if after.isdecimal():
        return max(min(int(after), 86_400), 1)
    if left == "0" and reset.isdecimal():
        return max(min(int(reset), time.time() + 86_400) - time.time(), 0) + 1
    if reply.status_code == 429 or (reply.status_code == 403 and "rate limit" in reply.text.lower()):
        return _UNSTATED_WAIT << earlier_waits
    return 0
