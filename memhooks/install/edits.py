"""Telling what some version of `install` wrote from what the user made of it, so that an upgrade changes only ours."""

import hashlib
import os
import re
from typing import Any

from memhooks.install import launcher

# Whoever changes a released matcher adds its old value here, or else upgrades take it for the user's and keep it.
_EARLIER_MATCHERS = (
    "Agent|Task",
    "Read|Edit|MultiEdit|Write|NotebookEdit|Bash|Grep|Glob",
    "Read|Bash",
    ".*spawn_agent",
    "Bash|apply_patch",
    "invoke_agent",
    "read_file|read_many_files|replace|write_file|run_shell_command|grep_search|glob|list_directory|invoke_agent",
    "read_file|write_file|patch|search_files|terminal",
)
# Those of `guard stop`, which are ours to take back.
_STOPPING_MATCHERS = ("Agent|Task|Edit|MultiEdit|Write", ".*spawn_agent|apply_patch", "invoke_agent|replace|write_file")
# The plugins' files from before they ended with a checksum.
_EARLIER_FILES = ("54ddbd2153f3cf27", "0b593d41be622fd6", "164b6cef5ca4c079")
_CHECKSUM = re.compile(r"(?m)^\S+ As installed: (\w+)\n\Z")
_LAUNCHER = re.compile(r"""#!/bin/sh\n#.*\nexec (?:'[^']*'|"'"|[^\s'"])+(?: -P -m memhooks)? "\$@"\n""")


def upgraded_entry(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """An entry or a handler with what this version adds or changes, and with all that the user set."""
    merged = {key: value for key, value in new.items() if key != "matcher"} | old
    is_group = isinstance(old.get("hooks"), list)
    if is_group and "hooks" in new:
        merged["hooks"] = [upgraded_entry(handler, new["hooks"][0]) for handler in old["hooks"]]
    elif "hooks" in new:  # a bare handler where the runtime wants a group
        return {**new, "hooks": [upgraded_entry(old, new["hooks"][0])]}
    elif is_group:
        return upgraded_entry(old["hooks"][0], new)
    elif not is_edited_command(old["command"], new["command"]):
        merged["command"] = new["command"]
    if old.get("matcher") in _EARLIER_MATCHERS + _STOPPING_MATCHERS and "matcher" in new:
        merged["matcher"] = new["matcher"]
    return {key: merged[key] for key in (*new, *old) if key in merged}


def is_edited_command(command: str, ours: str) -> bool:
    """A plain start is ours, unless it picks an installation that is still there where we would pick none."""
    program = launcher.plain_program(command)
    if program is None:
        return command != ours
    return os.path.isabs(program) and os.path.exists(program) and not os.path.isabs(launcher.plain_program(ours) or "")


def signed(content: str) -> str:
    """A file of ours, ending with a checksum in the kind of comment that it opens with."""
    return content if _LAUNCHER.fullmatch(content) else f"{content}{content.split()[0]} As installed: {_sum(content)}\n"


def is_edited_file(text: str, content: str) -> bool:
    text = text.replace("\r\n", "\n")
    if checksum := _CHECKSUM.search(text):
        return checksum[1] != _sum(text[: checksum.start()])
    return not (text == content or _sum(text) in _EARLIER_FILES or _LAUNCHER.fullmatch(text))


def _sum(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogateescape")).hexdigest()[:16]
