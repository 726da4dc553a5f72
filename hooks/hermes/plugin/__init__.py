# Part of MemHooks: `memhooks install hermes` updates this file, unless you edit it.
"""Recall in the middle of a turn, and folding, which a shell hook cannot do.

This runs in Hermes's own Python, so it calls the `memhooks` command rather than importing it.
"""

import json
import os
import subprocess

TOOLS = ("read_file", "write_file", "patch", "search_files", "terminal")
LAUNCHER_FOLDER = os.path.expanduser("~/.local/share/memhooks/bin")


def register(context):
    context.register_hook("transform_tool_result", add_memories)


def add_memories(tool_name, args, result, session_id="", **extra):
    """The result with our text in it, or None, which leaves it as it is."""
    if not (tool_name in TOOLS or tool_name.startswith("mcp_")) or not isinstance(result, str):
        return None
    payload = {
        "hook_event_name": "transform_tool_result",
        "session_id": session_id,
        "cwd": os.getcwd(),
        "tool_name": tool_name,
        "tool_input": args,
        "extra": {**extra, "result": result},
        "takes_output": True,
    }
    reply = _ask(payload) or {}
    text, folded = reply.get("context"), reply.get("output")
    if not (text or folded):
        return None
    changes = {key: value for key, value in (("output", folded), ("memhooks", text)) if value}
    try:
        # Hermes parses a result to learn whether the call worked, so it has to stay JSON.
        return json.dumps({**json.loads(result), **changes}, ensure_ascii=False)
    except (ValueError, TypeError):
        return f"{result}\n\n{text}" if text else None


def _ask(payload):
    # Not shutil.which: on Windows it would take a `memhooks.exe` from the project.
    name = "memhooks.exe" if os.name == "nt" else "memhooks"
    paths = [os.path.join(folder, name) for folder in (*os.get_exec_path(), LAUNCHER_FOLDER) if os.path.isabs(folder)]
    program = next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), None)
    if not program:
        return None
    stdin = json.dumps(payload, default=str).encode()
    try:
        done = subprocess.run([program, "hook", "hermes"], input=stdin, capture_output=True, timeout=10, check=False)
        return json.loads(done.stdout)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return None
