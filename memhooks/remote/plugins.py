"""Finding the class behind a backend's `kind`: a built-in one, or an entry point of another package."""

from __future__ import annotations

import os
import sys

from memhooks.core import state
from memhooks_adapters.base import BackendError
from memhooks_adapters.table import KINDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GROUP = "memhooks.backends"


def reference_of(kind: str) -> str:
    """The `module:name` of a kind. Nothing is imported."""
    if kind in KINDS:
        return KINDS[kind][0]
    if kind not in (others := third_party()):
        raise BackendError(f"unknown kind `{kind}`; known: {', '.join([*KINDS, *others])}")
    return others[kind]


def third_party() -> dict[str, str]:
    """Reading entry points is slow, so the table is kept until a folder of packages changes."""
    path = os.path.join(state.user_dir("cache"), "plugins", state.digest(sys.prefix))
    folders = [(folder, state.stamp(folder)) for folder in sys.path if folder]
    if (entry := state.load(path)) and entry[0] == folders:
        return dict(entry[1])
    from importlib.metadata import entry_points

    table = {point.name: f"{point.module}:{point.attr}" for point in entry_points(group=GROUP)}
    state.save(path, (folders, table))
    return table


def load(reference: str) -> Any:
    module, _, name = reference.partition(":")
    found = __import__(module, fromlist=["*"])
    for step in name.split("."):
        found = getattr(found, step)
    return found
