"""A stand-in for Claude Code that sends its payloads to the real `memhooks hook claude`."""

import json
import subprocess
import sys
import uuid
from pathlib import Path
from typing import Any

MEMHOOKS = str(Path(sys.executable).parent / "memhooks")


class Agent:
    """One conversation. Each step returns the text that the model would be given."""

    def __init__(self, root: Path, env: dict[str, str] | None = None, command: str = MEMHOOKS) -> None:
        self.root = root
        self.env = env
        self.command = [command, "hook", "claude"]
        self.fields: dict[str, Any] = {"session_id": str(uuid.uuid4()), "cwd": str(root)}

    def prompt(self, text: str) -> str:
        return self.send("UserPromptSubmit", prompt=text)

    def read(self, path: str, **window: int) -> str:
        return self.send("PostToolUse", tool_name="Read", tool_input={"file_path": str(self.root / path), **window})

    def edit(self, path: str, start: int, count: int, new_lines: list[bytes]) -> str:
        """Replace `count` lines from line `start` on, in the real file, and report it as the Edit tool does."""
        return self.send("PostToolUse", **self.make_edit(path, start, count, new_lines))

    def make_edit(self, path: str, start: int, count: int, new_lines: list[bytes]) -> dict[str, Any]:
        """The same, but the report is returned and not sent."""
        file = self.root / path
        lines = file.read_bytes().splitlines(keepends=True) if file.exists() else []
        first, stop = start - 1, start - 1 + count
        before, old, after = lines[max(first - 3, 0) : first], lines[first:stop], lines[stop : stop + 3]
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b"".join(lines[:first] + new_lines + lines[stop:]))
        parts = ((" ", before), ("-", old), ("+", new_lines), (" ", after))
        hunk = {
            "oldStart": start - len(before),
            "oldLines": len(before + old + after),
            "newStart": start - len(before),
            "newLines": len(before + new_lines + after),
            "lines": [mark + _text([line]).rstrip("\n") for mark, part in parts for line in part],
        }
        change = {"file_path": str(file), "old_string": _text(old), "new_string": _text(new_lines)}
        return {"tool_name": "Edit", "tool_input": change, "tool_response": {"structuredPatch": [hunk]}}

    def send(self, event: str, **fields: Any) -> str:
        done = subprocess.run(
            self.command, input=self.payload(event, **fields), env=self.env, capture_output=True, check=True
        )
        if done.stderr:
            raise RuntimeError(done.stderr.decode(errors="replace"))
        return json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout.strip() else ""

    def payload(self, event: str, **fields: Any) -> bytes:
        return json.dumps({**self.fields, "hook_event_name": event, **fields}).encode()


def _text(lines: list[bytes]) -> str:
    return b"".join(lines).decode(errors="replace")
