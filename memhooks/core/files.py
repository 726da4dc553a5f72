"""Reading files as people save them, and writing them so that a crash leaves the old or the new one whole."""

from __future__ import annotations

import os
import stat
import sys
import time

from memhooks.core.errors import MemHooksError

_DRAFT = ".memhooks-"
_ABANDONED_SECONDS = 600
_swept: set[str] = set()
_MARK = "\ufeff"
# The detector's names, and Python's. Each further encoding would claim some damaged UTF-8 for itself.
_CODECS = {
    "UTF-8": "utf-8",
    "UTF-8-SIG": "utf-8",
    "UTF-16LE": "utf-16-le",
    "UTF-16BE": "utf-16-be",
    "windows-1251": "cp1251",
    "windows-1252": "cp1252",
    "Shift_JIS": "cp932",
}


def read_bytes(path: str, limit: int) -> bytes:
    """A regular file's content. Pipes and devices are refused, because opening one can block for ever."""
    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise MemHooksError("not a regular file")
    if status.st_size > limit:
        raise MemHooksError(f"larger than the limit of {limit // 1024} KiB")
    with open(path, "rb") as file:
        return file.read(min(os.fstat(file.fileno()).st_size or limit, limit))  # `read` allocates all that it is asked


def read_utf8(path: str, limit: int) -> str:
    """For what a hook reads on every call, and so cannot afford to `decode`."""
    return _plain(read_bytes(path, limit).decode("utf-8", "replace"))


def decode(data: bytes) -> str:
    """Text with no byte order mark and with `\\n` line ends, whatever editor saved it."""
    return _plain(data.decode(_encoding_of(data), "replace"))


def decode_exactly(data: bytes) -> tuple[bytes, str, str]:
    """The byte order mark, the text and its encoding. With `surrogateescape`, the text encodes back unchanged."""
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding, "surrogateescape")
        if text.encode(encoding, "surrogateescape") == data:  # Shift-JIS has two codes for some characters
            return _MARK.encode(encoding) if text.startswith(_MARK) else b"", text.removeprefix(_MARK), encoding
    except UnicodeError:
        pass
    raise MemHooksError(f"cannot be edited as {encoding}; save it as UTF-8")


def _encoding_of(data: bytes) -> str:
    if data.isascii():  # nothing to detect, and what we add to such a file should be UTF-8
        return "utf-8"
    from turbohtml.detect import Detection, detect

    # The threshold leaves UTF-8 with a stray byte unclaimed, since that scores below zero in the other encodings.
    # A Western `tld` lifts Windows-1252 over it even where the only evidence is a curly quote.
    options = Detection(allowed=frozenset(_CODECS), threshold=1e-9, tld="us")
    # Without its tags, a text that quotes `<meta charset>` is not taken at its word.
    return _CODECS[detect(data.replace(b"<", b" "), options).encoding or "UTF-8"]


def _plain(text: str) -> str:
    return text.removeprefix(_MARK).replace("\r\n", "\n").replace("\r", "\n")


def write_atomic(path: str, data: bytes, *, durable: bool = True, mode: int = 0o666, is_checked: bool = False) -> None:
    """Replace a file in one step, through any symlink and keeping its owner and permissions; `mode` is for a new file.

    Disposable state passes `durable=False` to skip the wait for the disk. Data that `is_checked` when it is read, and
    so may come out of a power cut as zeros, is left in memory for as long as the system likes.
    """
    path = os.path.realpath(path) if durable or os.path.islink(path) else path
    folder = os.path.dirname(path)
    make_folders(folder, private=not mode & 0o077)
    if durable:
        from memhooks.core.repo import find_repo

        if git_dir := find_repo(folder).git_dir:
            try:  # drafted there, so that a kill leaves nothing in the work tree
                return _write_through(git_dir, path, data, durable, mode)
            except OSError:  # it is read-only, or on another file system
                pass
    return _write_through(folder, path, data, durable, mode, is_checked)


def _write_through(folder: str, path: str, data: bytes, durable: bool, mode: int, is_checked: bool = False) -> None:
    draft = os.path.join(folder, f"{_DRAFT}{os.urandom(4).hex()}.tmp")
    try:
        if durable and folder not in _swept:
            _swept.add(folder)
            remove_drafts(folder, _ABANDONED_SECONDS)
        with open(draft, "xb", opener=lambda file, flags: os.open(file, flags, mode)) as file:
            match_access(file.fileno(), path)
            if is_checked:
                _allocate(file.fileno(), len(data))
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


def _allocate(descriptor: int, size: int) -> None:
    """ext4 sends a file that has no blocks yet to the disk as it replaces another, and the next to replace it waits."""
    if sys.platform == "linux":
        try:
            os.posix_fallocate(descriptor, 0, size)
        except OSError:  # not on this file system; or the disk is full, which the write will say
            pass


def remove_drafts(folder: str, age: float = 0) -> None:
    """Delete the drafts of writers that were killed: those `age` seconds old, or all where a lock keeps writers out."""
    for name in os.listdir(folder):
        if name.startswith(_DRAFT) and name.endswith(".tmp"):
            try:
                draft = os.path.join(folder, name)
                if not age or time.time() - os.lstat(draft).st_mtime > age:
                    os.unlink(draft)
            except OSError:
                pass


def match_access(descriptor: int, path: str) -> None:
    """Give the file that will replace `path` its owner, group and permissions, as far as this user may."""
    if sys.platform == "win32":
        return
    try:
        old = os.stat(path)
    except FileNotFoundError:
        match_owner(descriptor, os.path.dirname(path))
    else:
        new = os.fstat(descriptor)
        if (new.st_uid, new.st_gid, new.st_mode) != (old.st_uid, old.st_gid, old.st_mode):
            _change_owner(descriptor, old)
            os.chmod(descriptor, stat.S_IMODE(old.st_mode))


def match_owner(new: int | str, folder: str) -> None:
    """What root makes in somebody's folder is theirs, or they could never change it. A shared folder's group holds."""
    if sys.platform != "win32":
        status = os.stat(folder)
        if (os.geteuid() == 0 and status.st_uid) or status.st_mode & stat.S_ISGID:
            _change_owner(new, status)


def _change_owner(file: int | str, like: os.stat_result) -> None:
    if sys.platform != "win32":
        owner = like.st_uid if os.geteuid() == 0 else -1
        try:
            os.chown(file, owner, like.st_gid, follow_symlinks=isinstance(file, int))
        except OSError:  # not one of our groups, or a file system without owners
            pass


def make_folders(folder: str, *, private: bool) -> None:
    """Make a folder and those above it. Even the names in a `private` one are hidden from other users."""
    if os.path.isdir(folder):
        return
    if (parent := os.path.dirname(folder)) != folder:
        make_folders(parent, private=private)
    try:
        os.mkdir(folder, 0o700 if private else 0o777)
    except FileExistsError:
        if not os.path.isdir(folder):
            raise
    else:
        match_owner(folder, parent)


def remove(path: str) -> None:
    """Delete a file of ours if that is possible."""
    try:
        os.unlink(path)
    except OSError:
        pass
