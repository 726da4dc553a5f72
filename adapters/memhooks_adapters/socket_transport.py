"""One HTTP call on a plain socket, for hooks: httpx, and even `http.client`, take longer to import than a recall.

It knows a direct connection and nothing else. `serves` says when that is enough.
"""

from __future__ import annotations

import _socket
import os
import sys

from memhooks_adapters.transport import ConnectError, Reply, is_loopback, tls_context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from urllib.parse import SplitResult

_PIECE = 65_536  # also the longest line
_MAX_HEADERS = 200
_NO_BODY = (204, 304)


def serves(address: SplitResult, headers: Mapping[str, str]) -> bool:
    """False where a proxy, a password in the address or an unusual character has a part."""
    plain = "".join([address.netloc, *headers, *headers.values()])
    if not (plain.isascii() and plain.isprintable()) or "@" in address.netloc:
        return False
    if is_loopback(address):
        return True
    if sys.platform == "linux":
        return not any(os.environ[name] for name in os.environ if name.lower().endswith("_proxy"))
    from urllib.request import getproxies  # the system's settings can name one too

    return not getproxies()


def send(
    method: str, address: SplitResult, headers: Mapping[str, str], body: bytes | None, left: Callable[[], float]
) -> Reply:
    """`left` gives the seconds that remain, and raises once there are none."""
    target = (address.path or "/") + (f"?{address.query}" if address.query else "")
    fields = {"host": address.netloc, **headers, "connection": "close"}
    fields |= {"content-length": str(len(body or b""))} if body or method == "POST" else {}
    head = "".join([f"{method} {target} HTTP/1.1\r\n", *(f"{name}: {value}\r\n" for name, value in fields.items())])
    link = _connected(address, left)
    try:
        link.sendall(f"{head}\r\n".encode() + (body or b""))
        reader = _Reader(link, left)
        status, received = reader.head()
        while status < 200:  # such as Early Hints
            status, received = reader.head()
        return Reply(status, received, iter(()) if status in _NO_BODY else reader.body(received), link.close)
    except BaseException:
        link.close()
        raise


def _connected(address: SplitResult, left: Callable[[], float]) -> _socket.socket:
    host, is_secure = address.hostname or "", address.scheme == "https"
    try:
        # As bytes, the name does not load the codec for international ones.
        *others, last = _socket.getaddrinfo(
            host.encode(), address.port or (443 if is_secure else 80), 0, _socket.SOCK_STREAM
        )
        for place in [*others, last]:
            link = None
            try:
                link = _socket.socket(*place[:3])
                link.settimeout(left())
                link.connect(place[4])
                break
            except OSError:
                if link:
                    link.close()
                if place is last:
                    raise
        assert link
        return tls_context().wrap_socket(link, server_hostname=host) if is_secure else link  # type: ignore[arg-type]
    except TimeoutError:
        raise
    except OSError as error:
        raise ConnectError(str(error)) from None


class _Reader:
    def __init__(self, link: _socket.socket, left: Callable[[], float]) -> None:
        self._link = link
        self._left = left
        self._pending = b""

    def head(self) -> tuple[int, dict[str, str]]:
        version, _, rest = self._line().partition(" ")
        if not (version.startswith("HTTP/1.") and rest[:3].isdecimal()):
            raise OSError("the reply is not HTTP")
        headers: dict[str, str] = {}
        for _ in range(_MAX_HEADERS):
            if not (line := self._line()):
                return int(rest[:3]), headers
            name, _, value = line.partition(":")
            headers[name.lower()] = value.strip()
        raise OSError("the reply has too many headers")

    def body(self, headers: Mapping[str, str]) -> Iterator[bytes]:
        if "chunked" in headers.get("transfer-encoding", "").lower():
            while size := _size(self._line().partition(";")[0], 16):
                yield from self._exactly(size)
                self._line()
        elif "content-length" in headers:
            yield from self._exactly(_size(headers["content-length"], 10))
        else:
            yield self._pending
            yield from iter(self._received, b"")

    def _exactly(self, size: int) -> Iterator[bytes]:
        while size:
            data = self._pending or self._more()
            piece, self._pending = data[:size], data[size:]
            size -= len(piece)
            yield piece

    def _line(self) -> str:
        while b"\n" not in self._pending:
            if len(self._pending) > _PIECE:
                raise OSError("the reply is not HTTP")
            self._pending += self._more()
        line, _, self._pending = self._pending.partition(b"\n")
        return line.decode("latin-1").rstrip("\r")

    def _more(self) -> bytes:
        if not (data := self._received()):
            raise OSError("the reply was cut short")
        return data

    def _received(self) -> bytes:
        self._link.settimeout(self._left())
        return self._link.recv(_PIECE)


def _size(text: str, base: int) -> int:
    try:
        if (size := int(text, base)) >= 0:
            return size
    except ValueError:
        pass
    raise OSError("the reply's length is not a number")
