"""Targets of a shell command line, which is the only way that Codex reads."""

from __future__ import annotations

import os

from memhooks.core.event import Target
from memhooks.runtimes import targets
from memhooks.runtimes.shell.programs import LINE_PRESERVING, PROGRAMS, Call, writes_unnamed_files
from memhooks.runtimes.shell.syntax import UNKNOWN, Command, split_commands

_MAX_COMMANDS = 100
_MAX_NESTED_SHELLS = 3
_SHELLS = ("bash", "sh", "zsh", "dash")
_KEYWORDS = ("!", "{", "if", "then", "elif", "else", "while", "do", "time")
_WRAPPERS = ("sudo", "env", "command", "builtin", "exec", "nice", "nohup", "timeout")


class Walk:
    """What a command line touched, having started in `cwd`, and the directory that it left the shell in.

    `cwd` becomes None after a `cd` that only the shell could follow; relative paths after that are left out.
    """

    def __init__(self, line: str, cwd: str, depth: int = 0) -> None:
        self.targets: list[Target] = []
        self.cwd: str | None = cwd
        self._wrote_in: str | None = None  # where a command last ran that does not name the files that it writes
        self._previous: str | None = None
        self._depth = depth
        outer: list[str | None] = []
        stream: list[Target] = []
        for command in split_commands(line)[:_MAX_COMMANDS]:
            if command.words == ["("]:
                outer.append(self.cwd)
            elif command.words == [")"]:
                self.cwd = outer.pop() if outer else self.cwd
            else:
                stream = self._run(command, stream if command.is_piped else None)

    def touched(self) -> list[Target]:
        """For a line that has just run: its `targets`, and the files that it wrote without naming them."""
        if not self._wrote_in:
            return self.targets
        from memhooks.runtimes.shell.unnamed_writes import just_edited

        return [*self.targets, *just_edited(self._wrote_in)]

    def _run(self, command: Command, piped: list[Target] | None) -> list[Target]:
        """Record one command's targets, and return the reads whose lines it passes down a pipe."""
        program, *arguments = without_prefixes(command.words) or [""]
        program = os.path.basename(program)
        cwd = self.cwd or UNKNOWN
        redirected = Call([], cwd, None).existing(command.inputs)
        call = Call(arguments, cwd, redirected or piped)
        found: list[Target] = []
        if program in ("cd", "pushd", "popd"):
            found = self._change_directory(["-"] if program == "popd" else arguments)
        elif program in _SHELLS and self._depth < _MAX_NESTED_SHELLS:
            options, operands = call.parse("-o")
            script = operands[0] if "-c" in options and operands else command.here_document
            inner = Walk(script, cwd, self._depth + 1)
            found, self._wrote_in = inner.targets, inner._wrote_in or self._wrote_in
        elif program in ("apply_patch", "applypatch"):
            from memhooks.runtimes.patch import patch_targets

            found = patch_targets(command.here_document or "".join(arguments), cwd)
        elif program in PROGRAMS:
            found = PROGRAMS[program](call)
        if writes_unnamed_files(program, arguments, command.here_document):
            self._wrote_in = self.cwd
        every = [*redirected, *found, *call.changed(command.outputs)]
        self.targets += [target for target in every if UNKNOWN not in target.path + (target.moved_from or "")]
        return found if program in LINE_PRESERVING else []

    def _change_directory(self, arguments: list[str]) -> list[Target]:
        typed = next((word for word in arguments if word not in ("--", "-P", "-L")), "~")
        folder = self._previous if typed == "-" else targets.resolve(typed, self.cwd or UNKNOWN)
        self._previous, self.cwd = self.cwd, folder if folder and UNKNOWN not in folder else None
        return [Target(self.cwd, (), "search")] if self.cwd and os.path.isdir(self.cwd) else []


def shell_targets(line: str, cwd: str) -> list[Target]:
    """The targets of a command line that started in `cwd`."""
    return Walk(line, cwd).touched()


def start_of(line: str, ended_in: str) -> str:
    """Where a command line started, for a runtime that reports only where it ended."""
    if "cd" not in line and "pushd" not in line:
        return ended_in
    # Walking it from a made-up directory shows how far it climbs and where it goes from there.
    probe = os.path.abspath(os.path.join(os.sep, *["?"] * 16))
    end = Walk(line, probe).cwd or ""
    if "?" not in end:
        return ended_in
    start = ended_in
    steps = os.path.relpath(end, probe).split(os.sep)
    for step in reversed(steps):
        if step == os.pardir:
            start = os.path.join(start, UNKNOWN)
        elif step == os.path.basename(start):
            start = os.path.dirname(start)
        else:
            return ended_in  # the `cd` failed, or the runtime undid it
    return start


def without_prefixes(words: list[str]) -> list[str]:
    """The words from the program on, past keywords, assignments and wrappers such as `timeout 5`."""
    for index, word in enumerate(words):
        is_assignment = "=" in word and word.partition("=")[0].isidentifier()
        is_wrapper_argument = index and (word.startswith("-") or word[:1].isdigit())
        if not (word in _KEYWORDS or word in _WRAPPERS or is_assignment or is_wrapper_argument):
            return words[index:]
    return []
