"""The public Python API. What `__all__` names keeps working in later releases; every other module is private."""

import os
from collections.abc import Sequence
from typing import Any

from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import find_repo
from memhooks.queries import packs
from memhooks.queries.scenes import scene_for
from memhooks.routing.chain import active_roles
from memhooks.routing.explain import describe
from memhooks_adapters.base import Backend, BackendError, Memory, Request

__all__ = ["Backend", "BackendError", "MemHooksError", "Memory", "Request", "recall", "route"]


def route(path: str | os.PathLike[str] = ".", *, roles: Sequence[str] = ()) -> dict[str, Any]:
    """What to recall at a file or directory: the object that `memhooks explain --format json` prints."""
    repo = find_repo(os.fspath(path))
    return describe(repo, load_settings(repo), repo.relative(os.fspath(path)) or "", active_roles(*roles))


def recall(
    prompt: str = "",
    paths: Sequence[str | os.PathLike[str]] = (),
    *,
    cwd: str | os.PathLike[str] = ".",
    roles: Sequence[str] = (),
) -> dict[str, Any]:
    """The pack for a prompt and `PATH[:START-END]` targets: the object that `memhooks recall --format json` prints."""
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    scene = scene_for(prompt, [os.fspath(path) for path in listed], os.path.abspath(cwd), roles)
    return packs.recall(scene).as_json()
