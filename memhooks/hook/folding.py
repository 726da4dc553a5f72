"""Folding in a hook: whether this output is folded, and archiving it before the agent is told that it was."""

from __future__ import annotations

import os
import sys

from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from memhooks.runtimes.payload import cwd_of, object_at, text_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from memhooks.core.deadline import Deadline
    from memhooks.runtimes.payload import Payload


def folded_reply(runtime: str, payload: Payload, deadline: Deadline) -> Callable[[str], str] | None:
    """What makes the one reply from the hook's other text. None to leave the output whole."""
    settings = load_settings(find_repo(cwd_of(payload)))
    if not settings.values.get("fold") or settings.enabled is False:
        return None
    deadline.allow(settings.deadline)

    from memhooks.fold import archive
    from memhooks.fold.text import fold
    from memhooks.runtimes import outputs
    from memhooks.runtimes.shell.reading import text_asked_for

    output, command = outputs.read(runtime, payload), text_at(object_at(payload, "tool_input"), "command")
    if not (output and command) or text_asked_for(command):
        return None
    if not (texts := fold(output, id := archive.new_id(), _our_command(runtime))):
        return None
    conversation = text_at(payload, *["parent_agent_id"] * (runtime == "copilot"), "session_id")
    archive.keep(id, texts[1], runtime, settings.project, conversation)
    return lambda text: outputs.replacement(runtime, payload, texts[0], text)


def _our_command(runtime: str) -> str:
    """As the agent's shell can run it. That lacks the launcher's folder, which hooks add to their PATH."""
    from memhooks.core import programs

    folders = [folder for folder in os.get_exec_path() if not folder.replace("\\", "/").endswith("/memhooks/bin")]
    if runtime != "hermes" and programs.find("memhooks", folders):  # Hermes's login shell has a PATH of its own
        return "memhooks"
    program = programs.find("memhooks", [os.path.dirname(os.path.abspath(sys.argv[0]))])
    path = (program or sys.executable).replace("\\", "/")
    if not path.translate(dict.fromkeys(b"/._-:")).isalnum():
        import shlex

        path = shlex.quote(path)
    return path if program else f"{path} -P -m memhooks"
