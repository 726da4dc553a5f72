"""Answer one event of an agent runtime: its payload on standard input, the reply on standard output.

It always exits 0, because runtimes read any other status as "block the prompt".
"""

from __future__ import annotations

import os
import sys

from memhooks.core.deadline import Deadline
from memhooks.core.errors import MemHooksError
from memhooks.runtimes.payload import may_hold_long_output, object_at, read_payload, text_at
from memhooks.runtimes.table import RUNTIMES, caller_of_claude_hook, runtime_named

TYPE_CHECKING = False
if TYPE_CHECKING:
    import argparse
    from collections.abc import Callable

    from memhooks.runtimes.payload import Payload

EXAMPLES = """echo '{"hook_event_name": "UserPromptSubmit", "prompt": "Why retry twice?"}' | memhooks hook claude"""

_BEFORE_TOOL = ("PreToolUse", "BeforeTool", "pre_tool_call", "tool.execute.before")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("runtime", choices=RUNTIMES)


def run(args: argparse.Namespace) -> int:
    return serve([args.runtime])


def serve(arguments: list[str]) -> int:
    return never_failing(lambda deadline: _answer(arguments, deadline))


def never_failing(work: Callable[[Deadline], None]) -> int:
    """Do a hook's work within its deadline. Whatever goes wrong is one line on standard error, and status 0."""
    with Deadline() as deadline:
        try:
            work(deadline)
        except (Exception, KeyboardInterrupt) as error:
            if os.environ.get("MEMHOOKS_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
            _complain(str(error) if isinstance(error, MemHooksError) else f"{type(error).__name__}: {error}")
    return 0


def _answer(arguments: list[str], deadline: Deadline) -> None:
    name = next((word for word in arguments if word in RUNTIMES), None)
    if name is None:
        raise MemHooksError(f"hook needs a runtime, one of: {', '.join(RUNTIMES)}")
    payload = read_payload()
    name = caller_of_claude_hook(payload) if payload and name == "claude" else name
    if payload and payload.get("hook_event_name") in _BEFORE_TOOL and _is_edit_answered(name, payload, deadline):
        return
    runtime = runtime_named(name)
    if payload and "show " in text_at(object_at(payload, "tool_input"), "command"):
        from memhooks.hook.tally import note_git_show

        note_git_show(payload)
    if not (payload and runtime):
        return
    folded = _folded(name, payload, deadline) if may_hold_long_output(payload) else None
    said: list[str] = []
    if event := runtime.read(payload):
        from memhooks.hook import lifecycle, tally

        def deliver(text: str) -> None:
            _write(1, (folded(text) if folded else runtime.reply(event, text)) + "\n")
            said.append(text)

        lifecycle.handle(event, deadline, deliver)
        tally.note_event(event, deadline.started, "".join(said))
    if folded and not said:
        _write(1, folded("") + "\n")


def _folded(runtime: str, payload: Payload, deadline: Deadline) -> Callable[[str], str] | None:
    """A fault here leaves the output as it is, and holds back no pack."""
    from memhooks.hook.folding import folded_reply

    try:
        return folded_reply(runtime, payload, deadline)
    except Exception as error:
        _complain(f"the output was not folded: {error}")
        return None


def _is_edit_answered(runtime: str, payload: Payload, deadline: Deadline) -> bool:
    from memhooks.runtimes import proposals

    if proposal := proposals.read(runtime, payload):
        from memhooks.hook import lifecycle, tally

        if reason := lifecycle.objection_to(*proposal, deadline):
            _write(1, proposals.refusal(proposal[0], reason) + "\n")
        tally.note_event(proposal[0], deadline.started, reason)
    return bool(proposal)


def _complain(cause: str) -> None:
    from memhooks.core.redact import scrub

    try:
        _write(2, f"memhooks: {scrub(cause)}\n")
    except OSError:
        pass


def _write(descriptor: int, text: str) -> None:
    """Unbuffered, so that a reply is out before the ledger records it and a closed pipe cannot fail the exit."""
    data = text.encode("utf-8", "replace")
    while data:
        data = data[os.write(descriptor, data) :]
