"""JSON over HTTP with one server: bounded in time and size, never redirected, and with each failure named."""

from __future__ import annotations

import json
import sys
import threading
import time
from contextlib import contextmanager
from urllib.parse import parse_qsl, quote, quote_plus, unquote, urlencode, urlsplit

from memhooks_adapters import socket_transport
from memhooks_adapters.base import BackendError
from memhooks_adapters.transport import ConnectError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
    from typing import Any, TypeVar
    from urllib.parse import SplitResult

    from memhooks_adapters.httpx_transport import Pool
    from memhooks_adapters.transport import Reply

    T = TypeVar("T")

MAX_REPLY_BYTES = 8 * 1024 * 1024
MASK = "***"
UNSENT: dict[str, Any] = {}  # the reply to every call of a dry run; known by its identity

_MAX_THREADS = 8
_URL_MARKS = "%/?:@!$&'()*+,;=[]"
# Uncompressed, so that the limit on a reply's size is a limit on memory too.
USUAL_HEADERS = {"accept": "application/json", "accept-encoding": "identity", "user-agent": "memhooks"}
_MEANINGS = {401: "the key is missing or wrong", 403: "the key lacks permission", 429: "rate limited"}


class StatusError(BackendError):
    """The server answered, but not with success."""

    def __init__(self, message: str, status: int, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status = status
        self.retry_after = retry_after


class Server:
    """One address, and the connections to it that all threads share."""

    def __init__(self, url: str, key: str) -> None:
        try:
            self.address = address = urlsplit(url)
            host = address.hostname if address.port != 0 else None
        except ValueError:
            host = None
        if not host or address.scheme not in ("http", "https") or "{" in unquote(host):
            raise BackendError("its `url` must be an http:// or https:// address")
        self.url = url
        self.name = address.netloc.rpartition("@")[2]
        password = address.password or ""
        secrets = [key, quote(key, safe=""), quote_plus(key), json.dumps(key)[1:-1], password, unquote(password)]
        self._secrets = [secret for secret in secrets if secret]
        self._pool: Pool | None = None
        self._lock = threading.Lock()

    def pool(self) -> Pool:
        # httpx imports its own command line if click and rich are there, which doubles the cost. It copes without.
        sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
        from memhooks_adapters.httpx_transport import Pool

        with self._lock:
            self._pool = self._pool or Pool(self.address)
            return self._pool

    def masked(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def close(self) -> None:
        if self._pool:
            self._pool.close()


class Calls:
    """The calls that answer one request, under its deadline. With a `transcript` they are written there, not sent.

    `in_hook` spares the import of httpx wherever a plain socket will do.
    """

    def __init__(
        self,
        server: Server,
        headers: Mapping[str, str],
        seconds: float,
        transcript: list[str] | None = None,
        *,
        in_hook: bool = False,
    ) -> None:
        self.in_hook = in_hook
        self.server = server
        self.headers = dict(headers)
        self.transcript = transcript
        self._deadline = time.monotonic() + seconds

    def get(self, path: str, **params: Any) -> Any:
        return self.json("GET", self.server.url.rstrip("/") + path, params=params)

    def post(self, path: str, body: Mapping[str, Any], **params: Any) -> Any:
        return self.json("POST", self.server.url.rstrip("/") + path, _given(body), params)

    def json(self, method: str, url: str, body: Any = None, params: Mapping[str, Any] | None = None) -> Any:
        """The parsed reply. Parameters that are None are left out."""
        url = _with_params(url, _given(params)) if params else url
        if self.transcript is not None:
            return self.write_down(f"{method} {url}", body)
        with self.stream(method, url, body) as (_, chunks):
            return parsed(b"".join(chunks))

    def write_down(self, call: str, body: Any) -> Any:
        assert self.transcript is not None
        lines = [call, *(f"  {name}: {_shown(name, value)}" for name, value in self.headers.items())]
        lines += [] if body is None else [f"  {json.dumps(body, ensure_ascii=False)}"]
        self.transcript.append(self.server.masked("\n".join(lines)))
        return UNSENT

    @contextmanager
    def stream(
        self, method: str, url: str, body: Any, more_headers: Mapping[str, str] | None = None
    ) -> Iterator[tuple[Mapping[str, str], Iterator[bytes]]]:
        """A successful reply's headers, and its body as it arrives."""
        address, content = _encoded(url), None if body is None else json.dumps(body).encode()
        headers = USUAL_HEADERS | ({"content-type": "application/json"} if content else {})
        headers |= {name.lower(): value for name, value in {**self.headers, **(more_headers or {})}.items()}
        is_direct = self.in_hook and socket_transport.serves(address, headers)
        try:
            send = socket_transport.send if is_direct else self.server.pool().send
            reply = send(method, address, headers, content, self.left)
            try:
                if not 200 <= reply.status < 300:
                    raise self.refusal(reply.status, reply.headers, self._chunks(reply))
                yield reply.headers, self._chunks(reply)
            finally:
                reply.close()
        except OSError as error:
            raise self.failure(error) from None

    def failure(self, error: OSError) -> BackendError:
        if isinstance(error, TimeoutError):
            return BackendError(f"timed out waiting for {self.server.name}")
        verb = "cannot connect to" if isinstance(error, ConnectError) else "lost the connection to"
        cause = str(error).rpartition("] ")[2] if str(error).startswith("[Errno") else str(error)
        return BackendError(f"{verb} {self.server.name}: {self.brief(cause[:1].lower() + cause[1:])}")

    def refusal(self, status: int, headers: Mapping[str, str], chunks: Iterable[bytes]) -> StatusError:
        from http import HTTPStatus

        meaning = "a redirect, which is never followed; correct the `url`" if 300 <= status < 400 else ""
        phrase = next((known.phrase.lower() for known in HTTPStatus if known == status), "unknown")
        message = f"HTTP {status} ({meaning or _MEANINGS.get(status, phrase)})"
        try:
            detail = self.brief(_detail(parsed(b"".join(chunks))))
        except (BackendError, OSError):
            detail = ""
        wait = headers.get("retry-after", "")
        return StatusError(
            f"{message}: {detail}" if detail else message, status, float(wait) if wait.isdecimal() else 0
        )

    def left(self) -> float:
        """Seconds until the deadline. Raises once there are none."""
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise self.failure(TimeoutError())
        return seconds

    def together(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Each job's result, in order. Daemon threads run them: a pool's would hold up the process's exit."""
        results: dict[int, T] = {}
        errors: list[Exception] = []
        waiting = enumerate(jobs)

        def work() -> None:
            try:
                for position, job in waiting:
                    results[position] = job()
            except Exception as error:
                errors.append(error)

        helpers = 0 if self.transcript is not None else min(len(jobs), _MAX_THREADS) - 1
        threads = [threading.Thread(target=work, daemon=True) for _ in range(helpers)]
        for thread in threads:
            thread.start()
        work()
        for thread in threads:
            while thread.is_alive():
                thread.join(self.left())
        if errors:
            raise errors[0]
        return [results[position] for position in range(len(jobs))]

    def brief(self, text: str) -> str:
        """A server's words on one short line. Masking comes first, or the cut could leave half a key."""
        return " ".join(self.server.masked(text).split())[:160]

    def _chunks(self, reply: Reply) -> Iterator[bytes]:
        size = 0
        for chunk in reply.chunks:
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise too_large()
            self.left()  # httpx times each read, so a slow drip would never time out
            yield chunk


def parsed(data: bytes | str) -> Any:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        is_markup = data.lstrip()[:1] in (b"<", "<")
        cause = "HTML, not JSON; is the `url` that of the API?" if is_markup else "malformed JSON"
        raise BackendError(f"the reply is {cause}") from None


def too_large() -> BackendError:
    return BackendError(f"the reply is larger than the limit of {MAX_REPLY_BYTES >> 20} MiB")


def segment(name: str) -> str:
    """A name as exactly one segment of a path."""
    if name.strip(".") == "":
        raise StatusError(f"`{name}` cannot be a name in a URL", 400)
    return quote(name, safe="")


def unless_missing(read: Callable[[], T], statuses: Iterable[int] = (400, 404, 422)) -> T | None:
    """None where the server knows no such id. One of another backend's shape is a bad request to it."""
    try:
        return read()
    except StatusError as error:
        if error.status in statuses:
            return None
        raise


def _with_params(url: str, params: Mapping[str, Any]) -> str:
    """Each takes the place of any of its name in the URL. A list repeats its name."""
    address = urlsplit(url)
    pairs = [pair for pair in parse_qsl(address.query, keep_blank_values=True) if pair[0] not in params]
    for name, value in params.items():
        values = value if isinstance(value, list | tuple) else [value]
        pairs += [(name, str(item).lower() if isinstance(item, bool) else str(item)) for item in values]
    return address._replace(query=urlencode(pairs)).geturl()


def _encoded(url: str) -> SplitResult:
    address = urlsplit(url)
    return address._replace(path=quote(address.path, _URL_MARKS), query=quote(address.query, _URL_MARKS))


def _shown(header: str, value: str) -> str:
    """A user may have typed a key straight into a header, where we do not know it as one."""
    if not any(word in header.lower() for word in ("auth", "key", "token", "secret", "cookie")):
        return value
    scheme = value.partition(" ")[0]
    return f"{scheme} {MASK}" if scheme in ("Bearer", "Token", "Basic") else MASK


def _given(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _detail(value: Any) -> str:
    """The message in an error's body, wherever this server nests it."""
    if isinstance(value, dict):
        value = [value[name] for name in ("detail", "error", "message", "msg") if value.get(name)]
    if isinstance(value, list):
        return _detail(value[0]) if value else ""
    return value if isinstance(value, str) else ""
