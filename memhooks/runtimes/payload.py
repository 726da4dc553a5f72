"""A hook's input, and reading fields from it whatever their types turn out to be."""

from __future__ import annotations

import os
import sys

from memhooks.core import fastjson
from memhooks.core.errors import MemHooksError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Payload: TypeAlias = dict[str, Any]

PAYLOAD_LIMIT = 32 << 20
_FAILURE_END = 12_000
_SHELL_TOOLS = ("Bash", "PowerShell", "bash", "run_shell_command", "terminal")
_SHORT_RESULT = 4000


def read_payload() -> Payload | None:
    """The JSON object on standard input, read as UTF-8 in any locale; None if something else is there."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    data = sys.stdin.buffer.read(PAYLOAD_LIMIT + 1)
    if len(data) > PAYLOAD_LIMIT:
        raise MemHooksError(f"the payload is larger than the limit of {PAYLOAD_LIMIT >> 20} MiB")
    return parse_object(data.decode("utf-8", "replace").removeprefix("\ufeff"))  # PowerShell's pipes add the mark


def parse_object(text: str) -> Payload | None:
    try:
        value = fastjson.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def text_at(fields: Payload, *keys: str) -> str:
    """The first of `keys` that holds a non-empty string."""
    for key in keys:
        if isinstance(value := fields.get(key), str) and value:
            return value
    return ""


def object_at(fields: Payload, key: str) -> Payload:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def list_at(fields: Payload, key: str) -> list[Any]:
    value = fields.get(key)
    return value if isinstance(value, list) else []


def objects_at(fields: Payload, key: str) -> list[Payload]:
    return [item for item in list_at(fields, key) if isinstance(item, dict)]


def number_at(fields: Payload, key: str) -> int:
    """A count or a line number, which models also send as `"40"` or `40.0`; 0 if there is none."""
    return as_number(str(fields.get(key)).removesuffix(".0"))


def as_number(text: str) -> int:
    """The value of a run of digits; 0 for anything else."""
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else 0


def cwd_of(payload: Payload) -> str:
    """The directory that the payload names, or else the one that the runtime started us in."""
    cwd = text_at(payload, "cwd")
    return os.path.abspath("" if "\0" in cwd else cwd)


def failure_in(output: str) -> str:
    """What is kept of a failed command's output: its start and its end, where the cause stands."""
    return output if len(output) <= 2 * _FAILURE_END else f"{output[:_FAILURE_END]}\n{output[-_FAILURE_END:]}"


def may_hold_long_output(payload: Payload) -> bool:
    """A first look, which spares all other calls the reading of the user's `fold` setting."""
    result = payload.get("tool_response") or payload.get("tool_result") or payload.get("extra")
    return payload.get("tool_name") in _SHELL_TOOLS and len(ascii(result)) > _SHORT_RESULT


def additional_context(event_name: str, text: str) -> str:
    """The reply that Claude Code, Codex and Gemini CLI share. Codex drops it if it has any other key."""
    return fastjson.dumps({"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}})
