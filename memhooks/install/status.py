"""Whether a runtime is wired, and what would still keep it from calling us."""

from collections.abc import Iterator
from typing import Literal

from memhooks.core import files
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.repo import Repo
from memhooks.install import changes
from memhooks.install.base import Obstacle, Wiring
from memhooks.install.report import shown
from memhooks.routing.tree import hook_files


def state_of(wiring: Wiring, repo: Repo) -> Literal["wired", "altered", "absent"]:
    """`altered` is by hand or by another version. Raises MemHooksError if the settings cannot be read."""
    if not changes.to_uninstall(wiring.hooks, repo):
        return "absent"
    return "altered" if changes.to_install(wiring.hooks, repo) else "wired"


def is_present(wiring: Wiring, repo: Repo) -> bool:
    try:
        return state_of(wiring, repo) != "absent"
    except MemHooksError:
        return False


def obstacles(wiring: Wiring, repo: Repo) -> Iterator[Obstacle]:
    """What in the settings, once they are wired, stops the hooks from running."""
    data = changes.read_settings(wiring.path, repo) or b""
    found = list(wiring.inspect(files.decode(data)))
    mark, encoding = files.sniff_encoding(data)
    if mark and not (encoding == "utf-8" and wiring.reads_bom):
        found.append(Obstacle("has a byte order mark, so the runtime cannot read it", "save it as plain UTF-8"))
    for cause, fix in found:
        yield Obstacle(f"{shown(wiring.path)} {cause}", fix)


def is_opted_in(repo: Repo) -> bool:
    enabled = load_settings(repo).enabled
    return bool(hook_files(repo)) if enabled is None else enabled
