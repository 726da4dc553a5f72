# Part of MemHooks: `memhooks install hermes` overwrites this file.
"""Recall in the middle of a turn, which a shell hook cannot do.

This runs in Hermes's own Python, so it calls the `memhooks` command rather than importing it.
"""

import json
import os
import shutil
import subprocess

TOOLS = ("read_file", "write_file", "patch", "search_files", "terminal")
LAUNCHER_FOLDER = os.path.expanduser("~/.local/share/memhooks/bin")


def register(context):
    context.register_hook("transform_tool_result", add_memories)


def add_memories(tool_name, args, result, session_id="", **extra):
    """The result with our text in it, or None, which leaves it as it is."""
    if tool_name not in TOOLS or not isinstance(result, str):
        return None
    payload = {
        "hook_event_name": "transform_tool_result",
        "session_id": session_id,
        "cwd": os.getcwd(),
        "tool_name": tool_name,
        "tool_input": args,
        "extra": {**extra, "result": result},
    }
    text = _ask(payload)
    if not text:
        return None
    try:
        # Hermes parses a result to learn whether the call worked, so it has to stay JSON.
        return json.dumps({**json.loads(result), "memhooks": text}, ensure_ascii=False)
    except (ValueError, TypeError):
        return f"{result}\n\n{text}"


def _ask(payload):
    program = shutil.which("memhooks") or os.path.join(LAUNCHER_FOLDER, "memhooks")
    stdin = json.dumps(payload, default=str).encode()
    try:
        done = subprocess.run([program, "hook", "hermes"], input=stdin, capture_output=True, timeout=10, check=False)
        return json.loads(done.stdout).get("context")
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
