"""Whether each wired runtime will fold long output, for `fold` and `doctor`."""

from collections.abc import Iterator

from memhooks.core.repo import Repo
from memhooks.install.table import INSTALLERS, wired
from memhooks.runtimes.outputs import FOLDS

_CANNOT = {
    "codex": "it can replace an output only by failing the call",
    "cursor": "it lets hooks replace only the output of MCP tools",
}
WITH_PLUGIN = ("opencode", "hermes")  # ours does the replacing, so it must be this version's


def abilities(repo: Repo) -> Iterator[tuple[bool, str]]:
    """Whether each folds, and a sentence that says so."""
    for name in dict.fromkeys(name for name, _ in wired(repo)):
        title = INSTALLERS[name].TITLE
        if name in FOLDS:
            yield True, f"{title} folds the long output of {FOLDS[name]}"
        else:
            yield False, f"{title} cannot fold: {_CANNOT[name]}"
