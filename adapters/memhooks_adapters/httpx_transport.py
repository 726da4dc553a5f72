"""HTTP calls through httpx, which knows proxies and keeps connections open."""

import ssl
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import SplitResult

import httpx

from memhooks_adapters.transport import ConnectError, Reply, is_loopback, tls_context


class Pool:
    """The connections to one server, which all threads share."""

    def __init__(self, address: SplitResult) -> None:
        self._client = httpx.Client(
            verify=tls_context() if address.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=not is_loopback(address),
        )

    def send(
        self,
        method: str,
        address: SplitResult,
        headers: Mapping[str, str],
        body: bytes | None,
        left: Callable[[], float],
    ) -> Reply:
        with _as_os_errors():
            request = self._client.build_request(
                method, address.geturl(), content=body, headers=headers, timeout=left()
            )
            reply = self._client.send(request, stream=True)
        return Reply(reply.status_code, reply.headers, _chunks(reply), reply.close)

    def close(self) -> None:
        self._client.close()


def _chunks(reply: httpx.Response) -> Iterator[bytes]:
    with _as_os_errors():
        yield from reply.iter_raw()


@contextmanager
def _as_os_errors() -> Iterator[None]:
    try:
        yield
    except httpx.TimeoutException:
        raise TimeoutError from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise (ConnectError if isinstance(error, httpx.ConnectError) else OSError)(str(error)) from None
