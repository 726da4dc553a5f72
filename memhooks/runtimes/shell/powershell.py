"""Targets of a PowerShell line: its file cmdlets are read as the POSIX programs that do the same."""

from __future__ import annotations

import os

from memhooks.runtimes.shell import Walk, shell_targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Target
    from memhooks.runtimes.shell.syntax import Command

_PROGRAMS = {
    **dict.fromkeys(("get-content", "gc", "type", "cat"), "cat"),
    **dict.fromkeys(("set-content", "add-content", "out-file", "new-item"), "touch"),
    **dict.fromkeys(("remove-item", "del", "ri"), "rm"),
    **dict.fromkeys(("get-childitem", "gci", "dir"), "ls"),
    **dict.fromkeys(("set-location", "push-location", "sl"), "cd"),
    **dict.fromkeys(("select-string", "sls"), "grep"),
    "move-item": "mv",
    "copy-item": "cp",
}
_OPERANDS = ("-pattern", "-path", "-literalpath", "-filepath", "-destination")  # in the order that POSIX takes them
_SWITCHES = ("-raw", "-force", "-recurse", "-append", "-nonewline", "-simplematch", "-casesensitive", "-file")


class _PowerShellWalk(Walk):
    def _run(self, command: Command, piped: list[Target] | None) -> list[Target]:
        if command.words and (program := _PROGRAMS.get(command.words[0].lower())):
            command.words[:] = _as_posix(program, command.words[1:])
        return super()._run(command, piped)


def powershell_targets(line: str, cwd: str) -> list[Target]:
    return _PowerShellWalk(with_posix_escapes(line), cwd).touched()


def native_targets(line: str, cwd: str) -> list[Target]:
    """For a runtime whose one shell tool is PowerShell on Windows."""
    return powershell_targets(line, cwd) if os.name == "nt" else shell_targets(line, cwd)


def with_posix_escapes(line: str) -> str:
    return line.replace("\\", "/").replace("`", "\\")


def _as_posix(program: str, arguments: list[str]) -> list[str]:
    named, bare, words = {}, [], iter(arguments)
    for word in words:
        if not word.startswith("-"):
            bare.append(word)
        elif word.lower() not in _SWITCHES:
            named[word.lower()] = next(words, "")
    operands = [named[name] for name in _OPERANDS[:-1] if name in named]
    operands = [*bare, *operands] if program == "grep" and "-pattern" not in named else [*operands, *bare]
    operands += [named["-destination"]] if "-destination" in named else []
    if program == "cat" and (count := named.get("-totalcount") or named.get("-head") or named.get("-first")):
        return ["head", "-n", count, *operands]
    return [program, *(operands[:1] if program == "touch" else operands)]  # a second one is the text to write
