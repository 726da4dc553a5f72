"""Whether a command line asks for particular text, so that all of its output is wanted."""

from __future__ import annotations

import os

from memhooks.runtimes.shell import without_prefixes
from memhooks.runtimes.shell.programs import SEARCH_OPTIONS, Call
from memhooks.runtimes.shell.syntax import split_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from memhooks.runtimes.shell.syntax import Command

KINDS = DIFF, READ, SEARCH, RANGE = "diff", "file read", "search of files", "line range"

_LONGEST_LINE = 10_000  # the scanner gives up on a much longer one
_GREPS = ("grep", "egrep", "fgrep", "zgrep", "ugrep", "rg", "ag", "ack", "findstr", "select-string", "sls")
_PICKERS = {
    **dict.fromkeys(("diff", "colordiff", "sdiff", "difft", "delta", "comm", "compare-object"), DIFF),
    **dict.fromkeys(("get-content", "gc"), READ),
    **dict.fromkeys(_GREPS, SEARCH),
    **dict.fromkeys(("head", "tail", "sed", "awk", "gawk", "select-object", "select"), RANGE),
}
# These read a file if they are given more operands than this.
_PRINTERS = {
    **dict.fromkeys(("cat", "nl", "tac", "bat", "batcat", "less", "more", "type", "zcat", "sort", "column"), 0),
    **dict.fromkeys(("xxd", "hexdump", "od", "strings", "cut", "json.tool"), 0),
    **dict.fromkeys(("jq", "yq"), 1),
}
_GIT_WORDS = {
    **dict.fromkeys(("diff", "range-diff", "format-patch", "diff-tree"), DIFF),
    **dict.fromkeys(("show", "blame", "annotate", "cat-file"), READ),
    "grep": SEARCH,
}
_SHELLS = ("ssh", "bash", "sh", "zsh", "dash", "pwsh", "powershell")
_DEEPEST = 20  # substitutions within each other
_FILE_PASSERS = ("xargs", "find", "fd")


def text_asked_for(line: str) -> str:
    """The first of `KINDS` that any of its commands asks for; empty if none does. In doubt, it is a read."""
    if len(line) > _LONGEST_LINE:
        return READ
    asked = {kind for command in split_commands(line) if not _is_filter(command) for kind in _kinds(command)}
    return next(filter(asked.__contains__, KINDS), "")


def _is_filter(command: Command) -> bool:
    """Whether it only sifts or rewrites the output of the command before it, and picks no lines by their place."""
    if not (command.is_piped and command.words) or command.inputs:
        return False
    name, call = command.words[0], Call(command.words[1:], "", None)
    if name in _GREPS:
        options, operands = call.parse(SEARCH_OPTIONS)
        is_by_file_or_count = options.keys() & {"-r", "-R", "--recursive", "-m", "--max-count"}
        return not is_by_file_or_count and len(operands) == options.keys().isdisjoint(
            ("-e", "--regexp", "-f", "--file")
        )
    options, operands = call.parse("-F -v")
    if len(operands) != 1 or "-f" in options:
        return False
    script = operands[0]
    if name == "sed":
        return "-n" not in options and all(part.lstrip().startswith("s") for part in script.split(";"))
    return name in ("awk", "gawk") and script.startswith("{") and "NR" not in script


def _kinds(command: Command) -> Iterator[str]:
    """A program is looked for among all the words, since `docker exec`, `xargs` and many others run one."""
    words = without_prefixes(command.words)
    for inner in command.substitutions if words[:1] in (["echo"], ["printf"]) else ():
        yield READ if inner.lstrip().startswith("<") or inner.count("$(") > _DEEPEST else text_asked_for(inner)
    for at, word in enumerate(words):
        name, rest = os.path.basename(word).lower().removesuffix(".exe"), words[at + 1 :]
        if name == "memhooks" and (at == 0 or rest[:1] == ["show"]):
            yield READ
        elif at and name != word and "bin/" not in word:
            continue
        elif name in _PICKERS:
            yield _PICKERS[name]
        elif name in _PRINTERS:
            operands = Call(rest, "", None).parse("-b -c -d -f" if name == "cut" else "")[1]
            if len(operands) > _PRINTERS[name] or command.inputs or words[0] in _FILE_PASSERS:
                yield READ
        elif name == "git":
            yield from (DIFF if one.startswith(("-L", "-p", "--patch")) else _GIT_WORDS.get(one, "") for one in rest)
        elif name in _SHELLS:
            yield from (text_asked_for(one) for one in (*rest, command.here_document) if " " in one)
