"""What the two ways of making an HTTP call share. Each fails with an OSError, such as TimeoutError."""

from __future__ import annotations

import _thread
import functools
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from ssl import SSLContext
    from urllib.parse import SplitResult

_making_context = _thread.allocate_lock()


class ConnectError(OSError):
    """Nothing was sent."""


class Reply:
    """Its headers have names in lower case, and its body comes as it arrives."""

    def __init__(
        self, status: int, headers: Mapping[str, str], chunks: Iterator[bytes], close: Callable[[], None]
    ) -> None:
        self.status = status
        self.headers = headers
        self.chunks = chunks
        self.close = close


def is_loopback(address: SplitResult) -> bool:
    """A proxy cannot reach this machine."""
    return address.hostname in ("localhost", "127.0.0.1", "::1")


def tls_context() -> SSLContext:
    """Made once, and only for HTTPS: loading the certificate authorities takes longer than most calls."""
    with _making_context:
        return _context(os.environ.get("SSL_CERT_FILE"), os.environ.get("SSL_CERT_DIR"))


@functools.cache
def _context(file: str | None, folder: str | None) -> SSLContext:
    import ssl

    if file or folder:
        return ssl.create_default_context(cafile=file or None, capath=folder or None)
    import certifi

    return ssl.create_default_context(cafile=certifi.where())
