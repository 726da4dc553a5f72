"""The whole of each folded output, as a text file that only this user can read.

One folder serves all projects, since an agent may `cd` elsewhere before it asks. A file is named
ID.RUNTIME.PROJECT.CONVERSATION, the last two as digests.
"""

from __future__ import annotations

import os

from memhooks.core import expiry, state
from memhooks.core.errors import MemHooksError
from memhooks.core.files import make_folders, write_atomic

PREFIX = "output-"


def new_id() -> str:
    return PREFIX + os.urandom(5).hex()


def keep(id: str, text: str, runtime: str, project: str, conversation: str) -> None:
    """Raises if the text is not safely kept."""
    make_folders(folder := expiry.outputs_folder(), private=True)
    if not (state.is_mine(os.stat(folder)) and state.make_private(folder)):
        raise MemHooksError(f"{folder} is not yours alone, so nothing is folded")
    name = ".".join((id, runtime, state.digest(project), state.digest(conversation)))
    expiry.tidy_outputs(room=len(data := text.encode()))
    write_atomic(os.path.join(folder, name), data, durable=False, mode=0o600)


def files(id: str = "", runtime: str = "", project: str = "", conversation: str = "") -> list[str]:
    """The paths of those that match all that is given."""
    wanted = (id, runtime, project and state.digest(project), conversation and state.digest(conversation))
    folder = expiry.outputs_folder()
    return [
        os.path.join(folder, name)
        for name in next(os.walk(folder), ("", [], []))[2]
        if name.startswith(PREFIX) and all(one in ("", own) for one, own in zip(wanted, name.split("."), strict=False))
    ]


def text_of(path: str) -> str:
    with open(path, "rb") as file:
        return file.read().decode("utf-8", "replace")
