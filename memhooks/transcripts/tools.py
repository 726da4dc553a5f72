"""What a tool call read, wrote and ran. Agents name their tools and arguments so alike that one table serves all."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from memhooks.runtimes.payload import objects_at, text_at
from memhooks.runtimes.shell import Walk
from memhooks.runtimes.shell.syntax import UNKNOWN, split_commands
from memhooks.transcripts.reader import Call

_READERS = ("read", "read_file", "view")
_WRITERS = ("edit", "multiedit", "notebookedit", "write", "replace", "write_file", "patch", "apply_patch", "create")
_SHELLS = ("bash", "powershell", "shell", "shell_command", "exec_command", "run_shell_command", "terminal")
_PRINTERS = ("cat ", "sed ", "head ", "tail ", "nl ")


class Change(NamedTuple):
    path: str  # as typed, or joined to the folder that the call ran in
    old: str
    new: str


def command_of(call: Call) -> str:
    return text_at(call.arguments, "command", "cmd") if call.name.lower() in _SHELLS else ""


def folder_of(call: Call, cwd: str) -> str:
    return os.path.join(call.cwd or cwd, text_at(call.arguments, "workdir", "dir_path"))


def reads(call: Call, folder: str) -> list[str]:
    if call.name.lower() in _READERS:
        return [_path(call)]
    if (command := command_of(call)).startswith(_PRINTERS) and "<<" not in command:
        return [target.path for target in Walk(command, folder).targets if target.action == "read"]
    return []


def changes(call: Call) -> Iterator[Change]:
    given = call.arguments
    if call.name.lower() in _WRITERS:
        yield from _patched(text_at(given, "patch", "patchText", "input"))
        for edit in objects_at(given, "edits") or [given]:
            new = text_at(edit, "new_string", "newString", "new_str", "new_source", "content", "file_text")
            yield Change(_path(call), text_at(edit, "old_string", "oldString", "old_str"), new)
    elif "*** Begin Patch" in (command := command_of(call)):
        yield from _patched(command)
    elif "<<" in command and ("cat " in command or "tee " in command) and "$(cat" not in command:
        yield from _here_documents(command)


def _path(call: Call) -> str:
    return text_at(call.arguments, "file_path", "filePath", "path", "notebook_path", "absolute_path")


def _patched(patch: str) -> Iterator[Change]:
    for section in f"\n{patch}".split("\n*** ")[1:]:
        heading, *lines = section.split("\n")
        old, new = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
        yield Change(heading.partition(":")[2].strip(), old, new)


def _here_documents(line: str) -> Iterator[Change]:
    folder = ""
    for command in split_commands(line):
        program, *arguments = command.words or [""]
        if program == "cd":
            folder = os.path.join(folder, *arguments[:1] or [UNKNOWN])
        elif command.here_document and program in ("cat", "tee"):
            for typed in command.outputs if program == "cat" else arguments:
                if not typed.startswith("-"):
                    yield Change(os.path.join(folder, typed), "", command.here_document)
