"""Whether a command line asks for particular text, so that all of its output is wanted."""

from __future__ import annotations

import os

from memhooks.runtimes.shell import without_prefixes
from memhooks.runtimes.shell.programs import Call
from memhooks.runtimes.shell.syntax import split_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.runtimes.shell.syntax import Command

_LONGEST_LINE = 10_000  # the scanner gives up on a much longer one
# Their output was picked by place or by pattern, or is a comparison, wherever their input comes from.
_PICKERS = {
    *("head", "tail", "sed", "awk", "gawk", "diff", "colordiff", "sdiff", "difft", "delta", "comm"),
    *("grep", "egrep", "fgrep", "zgrep", "ugrep", "rg", "ag", "ack", "findstr"),
    *("get-content", "gc", "select-string", "sls", "select-object", "select", "compare-object"),
}
# These read a file if they are given more operands than this.
_PRINTERS = {
    **dict.fromkeys(("cat", "nl", "tac", "bat", "batcat", "less", "more", "type", "zcat", "sort", "column"), 0),
    **dict.fromkeys(("xxd", "hexdump", "od", "strings"), 0),
    **dict.fromkeys(("jq", "yq", "cut"), 1),
}
_GIT_READS = ("show", "diff", "blame", "annotate", "grep", "cat-file", "range-diff", "format-patch", "diff-tree")
_SHELLS = ("ssh", "bash", "sh", "zsh", "dash", "pwsh", "powershell")
_FILE_PASSERS = ("xargs", "find", "fd")


def asks_for_text(line: str) -> bool:
    """A file's content, a diff, a range of lines, a search, or anything of ours. In doubt, it does."""
    return len(line) > _LONGEST_LINE or any(map(_is_read, split_commands(line)))


def _is_read(command: Command) -> bool:
    """A program is looked for among all the words, since `docker exec`, `xargs` and many others run one."""
    words = without_prefixes(command.words)
    for at, word in enumerate(words):
        name, rest = os.path.basename(word).lower().removesuffix(".exe"), words[at + 1 :]
        if name == "memhooks" and (at == 0 or rest[:1] == ["show"]):
            return True
        if at and name != word and "bin/" not in word:
            continue
        if name in _PRINTERS:
            operands = Call(rest, "", None).parse()[1]
            if len(operands) > _PRINTERS[name] or command.inputs or words[0] in _FILE_PASSERS:
                return True
        if (
            name in _PICKERS
            or (name == "git" and any(one in _GIT_READS or one.startswith(("-L", "-p", "--patch")) for one in rest))
            or (name in _SHELLS and any(asks_for_text(one) for one in (*rest, command.here_document) if " " in one))
        ):
            return True
    return False
