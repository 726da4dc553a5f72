"""JSON over HTTP with one server: bounded in time and size, never redirected, and with each failure named."""

import functools
import json
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

import httpx

from memhooks_adapters.base import BackendError

T = TypeVar("T")

MAX_REPLY_BYTES = 8 * 1024 * 1024
MASK = "***"
UNSENT: dict[str, Any] = {}  # the reply to every call of a dry run; known by its identity

_MAX_THREADS = 8
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_MEANINGS = {401: "the key is missing or wrong", 403: "the key lacks permission", 429: "rate limited"}
_making_context = threading.Lock()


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
            self._address = address = httpx.URL(url)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host or "{" in unquote(address.host):
            raise BackendError("its `url` must be an http:// or https:// address")
        self.url = url
        self.name = address.netloc.decode()
        secrets = [key, quote(key, safe=""), quote_plus(key), json.dumps(key)[1:-1]]
        secrets += [address.password, address.userinfo.decode().partition(":")[2]]
        self._secrets = [secret for secret in secrets if secret]
        self._client: httpx.Client | None = None
        self._lock = threading.Lock()

    def client(self) -> httpx.Client:
        with self._lock:
            if self._client is None:
                self._client = httpx.Client(
                    # Loading the certificate authorities takes longer than most calls, and plain HTTP needs none.
                    verify=_trusting() if self._address.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
                    trust_env=self._address.host not in _LOOPBACK,  # a proxy cannot reach this machine
                    # Uncompressed, so that the limit on a reply's size is a limit on memory too.
                    headers={"Accept": "application/json", "Accept-Encoding": "identity", "User-Agent": "memhooks"},
                )
            return self._client

    def masked(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, MASK)
        return text

    def close(self) -> None:
        if self._client:
            self._client.close()


class Calls:
    """The calls that answer one request, under its deadline. With a `transcript` they are written there, not sent."""

    def __init__(
        self, server: Server, headers: Mapping[str, str], seconds: float, transcript: list[str] | None = None
    ) -> None:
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
        address = httpx.URL(url).copy_merge_params(_given(params)) if params else httpx.URL(url)
        if self.transcript is not None:
            return self.write_down(f"{method} {address}", body)
        with self.stream(method, address, body) as (_, chunks):
            return parsed(b"".join(chunks))

    def write_down(self, call: str, body: Any) -> Any:
        assert self.transcript is not None
        lines = [call, *(f"  {name}: {_shown(name, value)}" for name, value in self.headers.items())]
        lines += [] if body is None else [f"  {json.dumps(body, ensure_ascii=False)}"]
        self.transcript.append(self.server.masked("\n".join(lines)))
        return UNSENT

    @contextmanager
    def stream(self, method: str, url: httpx.URL | str, body: Any) -> Iterator[tuple[httpx.Headers, Iterator[bytes]]]:
        """A successful reply's headers, and its body as it arrives."""
        name = self.server.name
        try:
            with self.server.client().stream(
                method, url, json=body, headers=self.headers, timeout=self.left()
            ) as reply:
                if not reply.is_success:
                    raise self._refusal(reply)
                yield reply.headers, self._chunks(reply)
        except httpx.TimeoutException:
            raise BackendError(f"timed out waiting for {name}") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            verb = "cannot connect to" if isinstance(error, httpx.ConnectError) else "lost the connection to"
            cause = str(error).rpartition("] ")[2] if str(error).startswith("[Errno") else str(error)
            raise BackendError(f"{verb} {name}: {self.brief(cause[:1].lower() + cause[1:])}") from None

    def left(self) -> float:
        """Seconds until the deadline. Raises once there are none."""
        if (seconds := self._deadline - time.monotonic()) <= 0:
            raise BackendError(f"timed out waiting for {self.server.name}")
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

    def _chunks(self, reply: httpx.Response) -> Iterator[bytes]:
        size = 0
        for chunk in reply.iter_raw():
            if (size := size + len(chunk)) > MAX_REPLY_BYTES:
                raise too_large()
            self.left()  # httpx times each read, so a slow drip would never time out
            yield chunk

    def _refusal(self, reply: httpx.Response) -> StatusError:
        status = reply.status_code
        meaning = "a redirect, which is never followed; correct the `url`" if 300 <= status < 400 else ""
        try:
            detail = self.brief(_detail(parsed(b"".join(self._chunks(reply)))))
        except (BackendError, httpx.HTTPError):
            detail = ""
        message = f"HTTP {status} ({meaning or _MEANINGS.get(status) or httpx.codes.get_reason_phrase(status).lower()})"
        wait = reply.headers.get("Retry-After", "")
        return StatusError(
            f"{message}: {detail}" if detail else message, status, float(wait) if wait.isdecimal() else 0
        )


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


def _trusting() -> ssl.SSLContext:
    with _making_context:
        return _default_context()


_default_context = functools.cache(httpx.create_ssl_context)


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
