"""Reading files as people save them, and writing them so that a crash leaves the old or the new one whole."""

from __future__ import annotations

import os
import stat

from memhooks.core.errors import MemHooksError

_BYTE_ORDER_MARKS = ((b"\xef\xbb\xbf", "utf-8"), (b"\xff\xfe", "utf-16-le"), (b"\xfe\xff", "utf-16-be"))


def read_bytes(path: str, limit: int) -> bytes:
    """A regular file's content. Pipes and devices are refused, because opening one can block for ever."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise MemHooksError("not a regular file")
    if status.st_size > limit:
        raise MemHooksError(f"larger than the limit of {limit // 1024} KiB")
    with open(path, "rb") as file:
        return file.read(limit)


def sniff_encoding(data: bytes) -> tuple[bytes, str]:
    """The byte order mark, if any, and a codec that decodes the rest and encodes it back unchanged."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    for encoding in ("utf-8", "cp1252"):
        try:
            data.decode(encoding)
        except UnicodeDecodeError:
            continue
        return b"", encoding
    return b"", "latin-1"


def decode(data: bytes) -> str:
    """Text with no byte order mark and with `\\n` line ends, whatever editor saved it."""
    mark, encoding = sniff_encoding(data)
    return data[len(mark) :].decode(encoding, "replace").replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: str, data: bytes, *, durable: bool = True, mode: int = 0o666) -> None:
    """Replace a file in one step, through any symlink and keeping its permissions; `mode` is for a new file.

    Disposable state passes `durable=False` to skip the wait for the disk.
    """
    path = os.path.realpath(path)
    folder, name = os.path.split(path)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as file:
            if os.path.exists(path):
                os.chmod(draft, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(draft, path)
    except BaseException as error:
        remove(draft)
        if isinstance(error, OSError):
            error.filename = path
        raise


def remove(path: str) -> None:
    """Delete a file of ours if that is possible."""
    try:
        os.unlink(path)
    except OSError:
        pass
