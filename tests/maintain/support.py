import json

from memhooks.hookfile import text_of
from memhooks.hookfile.parse import parse

PLAIN = "---\nschema: memhooks/v1\n---\n"
START, END = "<!-- memhooks:auto:start -->", "<!-- memhooks:auto:end -->"


def block(*paths):
    return "".join(f"{line}\n" for line in ("", START, *(f"- `{path}`" for path in paths), END))


def hook_file(project, source="MEMHOOKS.md"):
    return parse((project.root / source).read_bytes(), source)


def cues(project, source="MEMHOOKS.md"):
    return [text_of(cue) for cue in hook_file(project, source).fields.get("recall_queries", [])]


def anchors(project, source="MEMHOOKS.md"):
    return hook_file(project, source).anchors


def call(project, tool, event="PostToolUse", **tool_input):
    """Claude Code's payload for a tool call."""
    fields = {"hook_event_name": event, "session_id": "one", "cwd": str(project.root)}
    return json.dumps(fields | {"tool_name": tool, "tool_input": tool_input})


def edit(project, path, command="event", content="text\n"):
    """Write a file and tell `memhooks COMMAND` of it."""
    project.write(path, content)
    return project.run(*command.split(), stdin=call(project, "Write", file_path=path))


def shell(project, line):
    return project.run("event", stdin=call(project, "Bash", command=line))
