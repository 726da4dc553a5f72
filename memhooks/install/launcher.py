"""How a runtime finds the `memhooks` command.

A project's settings are committed, so they cannot name a path on one machine, and an agent's PATH often lacks the
virtual environment that MemHooks lives in. So hooks also look in one fixed folder, where `install` leaves a launcher.
"""

import os
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

from memhooks.core import programs

MARK = "Part of MemHooks"
_FOLDER = ".local/share/memhooks/bin"
_SEARCH_PATH = f'PATH="$PATH:$HOME/{_FOLDER}"'
_OUR_HOOK = re.compile(r"""(?:^|[\s/\\'"])memhooks(?:\.exe)?['"]? hook \w|memhooks_pre_llm\.py""")
# Programs that do nothing but start us. Any other is somebody's wrapper, which may have work of its own.
_STARTER = re.compile(r"(?:memhooks|memhooks_pre_llm\.py|python[\d.]*|py|uvx?|pipx|poetry|env|exec)(?:\.exe)?")
_PLAIN_START = re.compile(
    rf"""(?:{re.escape(_SEARCH_PATH)}\ )?
    (?:(?P<program>'[^']*'|"[^"]*"|[^\s=]+)(?:\ -P\ -m\ memhooks)?\ hook\ \w+|[^\s=]+\ \S*memhooks_pre_llm\.py)
    (?:\ 2>/dev/null)?(?:\ \|\|\ true|;\ exit\ 0)?""",
    re.VERBOSE,
)


def path() -> Path:
    return Path.home() / _FOLDER / "memhooks"


def script() -> str:
    notice = f"{MARK}: `memhooks install` updates this file, unless you edit it."
    return f'#!/bin/sh\n# {notice}\nexec {shlex.join(own_words())} "$@"\n'


def own_words() -> list[str]:
    """A command that runs this very installation from anywhere."""
    for folder in (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts")):
        if program := programs.find("memhooks", [folder]):
            return [program]
    return [sys.executable, "-P", "-m", "memhooks"]  # -P: never import from the project that the agent is in


def works() -> bool:
    """Whether a hook would find a `memhooks` that starts, outside any virtual environment that is active now."""
    active = os.environ.get("VIRTUAL_ENV")
    folders = [folder for folder in os.get_exec_path() if not (active and Path(folder).is_relative_to(active))]
    program = programs.find("memhooks", [*folders, str(path().parent)])
    try:
        return bool(program and not subprocess.run([program, "--version"], capture_output=True, timeout=30).returncode)
    except (OSError, subprocess.TimeoutExpired):
        return False


def hook_command(runtime: str) -> str:
    """The line for the shell that the runtime runs hooks in on this system."""
    if sys.platform != "win32":
        return posix_command(runtime)
    return f"memhooks hook {runtime}" if runtime == "codex" else powershell_command(runtime)  # Codex may use cmd.exe


def posix_command(runtime: str) -> str:
    """The same on every machine. Where MemHooks is missing, it is silent and blocks nothing."""
    return f"{_SEARCH_PATH} memhooks hook {runtime} 2>/dev/null || true"


def powershell_command(runtime: str) -> str:
    """Also good in Git Bash, which Claude Code prefers where it finds one. Windows PowerShell has no `||`."""
    return f"memhooks hook {runtime}; exit 0"


def is_our_hook(handler: object) -> bool:
    """Whether a handler runs our hook, as written by any version or by hand, and runs nothing else."""
    command = str(handler.get("command")) if isinstance(handler, dict) else ""
    command = command.strip().removesuffix("|| true").removesuffix("; exit 0").replace("2>&1", "")
    if not _OUR_HOOK.search(command) or any(mark in command for mark in ("\n", "$(", "`")):
        return False
    lexer = shlex.shlex(command.replace("\\", "/"), posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    try:
        words = [word for word in lexer if not re.match(r"\w+=", word)]
    except ValueError:  # an unclosed quote
        return False
    runs_more = any(not word.strip(";&|") for word in words)
    return bool(words and _STARTER.fullmatch(words[0].rpartition("/")[2])) and not runs_more


def plain_program(command: str) -> str | None:
    """The program, if the command only starts our hook as some version of ours would; "" for the old script."""
    start = _PLAIN_START.fullmatch(command.strip())
    return (start["program"] or "").strip("'\"") if start else None


def mcp_words(user: bool) -> list[str]:
    if user:
        return [*own_words(), "mcp"]
    if os.name == "nt" or (programs.find("memhooks") and "VIRTUAL_ENV" not in os.environ):
        return ["memhooks", "mcp"]
    return ["sh", "-c", f"{_SEARCH_PATH} exec memhooks mcp"]


def mcp_server(user: bool) -> dict[str, object]:
    command, *arguments = mcp_words(user)
    return {"command": command, "args": arguments}
