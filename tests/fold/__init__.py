"""Long outputs, and a shell call played through the real hook."""

import json
import re

BROKEN = "ValueError: the ledger is out by 3 cents"


def log(lines=400, middle=BROKEN):
    """A build's chatter, with `middle` halfway through."""
    rows = [f"compiling shop/unit {number} (release)" for number in range(1, lines + 1)]
    rows[lines // 2] = middle
    return "\n".join(rows)


def id_in(text):
    return re.search(r"output-[0-9a-f]{10}", text)[0]


def send(project, runtime="claude", env=None, **payload):
    """The hook's reply as an object, and what it said on standard error."""
    stdin = json.dumps({"session_id": "talk", "cwd": str(project.root), **payload})
    done = project.run("hook", runtime, stdin=stdin, env=env)
    return json.loads(done.stdout or "{}"), done.stderr


def bash(project, output, command="make", response=None, **options):
    """What Claude Code is told after that command."""
    call = {"tool_input": {"command": command}, "tool_response": {"stdout": output, **(response or {})}}
    reply, _ = send(project, hook_event_name="PostToolUse", tool_name="Bash", **call, **options)
    return reply.get("hookSpecificOutput", {})


def folded(project, output, command="make", **options):
    """The text that replaces the output; None if it stays."""
    return bash(project, output, command, **options).get("updatedToolOutput", {}).get("stdout")


def archived(home):
    return sorted((home / ".cache/memhooks/outputs").glob("*"))
