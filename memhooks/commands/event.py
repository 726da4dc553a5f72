"""Record what a tool call edited as anchors in the nearest MEMHOOKS.md, for you to commit.

It takes any runtime's after-tool payload on standard input, prints nothing and always exits 0. The setting `anchors`,
in a hook file or in your config, can keep the anchors local or turn them off.
"""

from __future__ import annotations

from memhooks.commands.hook import never_failing
from memhooks.runtimes.payload import read_payload
from memhooks.runtimes.table import runtime_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse

    from memhooks.core.deadline import Deadline
    from memhooks.core.event import Event

EXAMPLES = """\
echo '{"hook_event_name": "post_tool_call", "tool_name": "write_file", "tool_input": {"path": "src/a.py"}}' |
    memhooks event"""

# No model waits for an answer, and with many agents at once it is better to queue than to lose an anchor.
_PATIENCE_SECONDS = 60


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no options."""


def run(args: argparse.Namespace) -> int:
    return serve([])


def serve(arguments: list[str]) -> int:
    return never_failing(_listen)


def _listen(deadline: Deadline) -> None:
    deadline.allow(_PATIENCE_SECONDS)
    payload = read_payload()
    runtime = runtime_of(payload) if payload else None
    event = runtime.read(payload) if runtime and payload else None
    if event and not event.failed and any(target.action in ("edit", "delete") for target in event.targets):
        _record(event)


def _record(event: Event) -> None:
    from memhooks.core.config import load_settings
    from memhooks.core.repo import find_repo
    from memhooks.maintain import anchors
    from memhooks.routing.chain import chain

    # Only where the agent stands, or below: an edit elsewhere must not change another repository's tracked files.
    home = find_repo(event.cwd)
    inside = [target for target in event.targets if home.relative(target.path)]
    for repo in {repo.root: repo for repo in (home, *(find_repo(target.path) for target in inside))}.values():
        settings = load_settings(repo)
        has_hook_file = any(chain(repo, repo.relative(target.path) or "") for target in event.targets)
        if has_hook_file if settings.enabled is None else settings.enabled:
            anchors.record(repo, settings, event.targets, default="file")
