"""Putting a Memory Pack into an instruction file such as CLAUDE.md, in place of the last one."""

import os

from memhooks.core import state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode_exactly, read_bytes, write_atomic
from memhooks.core.links import refuse_way_out, repos_around
from memhooks.core.locks import Lock

START, END = "<!-- memhooks:pack:start -->", "<!-- memhooks:pack:end -->"
_MAX_BYTES = 8 * 1024 * 1024


def write_block(path: str, block: str) -> None:
    """Every byte outside our markers stays. Without markers the block goes at the end."""
    for repo in repos_around(path):
        refuse_way_out(repo, path, fix="name the real file instead")
    with Lock(os.path.join(state.user_dir("cache"), "pack.lock")):
        try:
            data = read_bytes(path, _MAX_BYTES) if os.path.exists(path) else b""
            mark, text, encoding = decode_exactly(data)
            text = _spliced(text, block, encoding)
        except MemHooksError as error:
            raise MemHooksError(f"{path}: {error}") from None
        write_atomic(path, mark + text.encode(encoding, "surrogateescape"))


def _spliced(text: str, block: str, encoding: str) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    ours = f"{START}\n{block}\n{END}".replace("\n", newline).encode(encoding, "replace").decode(encoding)
    markers = _markers(text)
    if not markers:
        gap = newline * (2 - text.endswith("\n")) if text else ""
        return text + gap + ours + newline
    if [marker for marker, _ in markers] != [START, END]:
        line = text.count("\n", 0, markers[-1][1]) + 1
        raise MemHooksError(f"line {line}: expected one {START} and one {END} after it; mend or delete them")
    return text[: markers[0][1]] + ours + text[markers[1][1] + len(END) :]


def _markers(text: str) -> list[tuple[str, int]]:
    """Our markers and their offsets. One in a code fence that closes is somebody's example."""
    found: list[tuple[str, int]] = []
    offset, fence, before_fence = 0, "", 0
    for line in text.split("\n"):
        stripped = line.strip()
        if stripped in (START, END):
            found.append((stripped, offset + line.index("<")))
        elif fence and stripped.startswith(fence) and not stripped.strip(fence[0]):
            fence = ""
            del found[before_fence:]
        elif stripped.startswith(("```", "~~~")) and (not fence or found[before_fence:]):
            fence, before_fence = stripped[: len(stripped) - len(stripped.lstrip(stripped[0]))], len(found)
        offset += len(line) + 1
    return found
