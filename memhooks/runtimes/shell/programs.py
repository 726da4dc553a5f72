"""What the common programs do to the paths among their arguments."""

from __future__ import annotations

import os

from memhooks.core.event import Target
from memhooks.runtimes import targets
from memhooks.runtimes.shell import line_ranges
from memhooks.runtimes.shell.syntax import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from memhooks.core.event import Action, Span

SEARCH_OPTIONS = (
    "-e -f -g -t -T -m -A -B -C -M -j --regexp --file --glob --iglob --type --type-not --max-count --max-depth"
    " --context --after-context --before-context --include --exclude --exclude-dir --sort"
)
_GIT_OPTIONS = "-n -L -S -G --grep --author --since --until"
_INTERPRETERS = ("python", "node", "ruby", "php", "bun", "deno", "uv")


class Call:
    """One program's arguments, told apart into options and operands."""

    def __init__(self, arguments: list[str], cwd: str, piped: Sequence[Target] | None) -> None:
        self.arguments = arguments
        self.cwd = cwd
        self.piped = piped  # the reads whose lines arrive on standard input; None outside a pipe

    def parse(self, with_value: str = "") -> tuple[dict[str, str], list[str]]:
        """Options and operands. `with_value` names the options that take one; repeats are joined by newlines."""
        valued = with_value.split()
        options: dict[str, str] = {}
        operands: list[str] = []
        words = iter(self.arguments)
        for word in words:
            if word == "--":
                operands += words
            elif word.startswith("--"):
                name, has_value, value = word.partition("=")
                options[name] = next(words, "") if name in valued and not has_value else value
            elif word.startswith("-") and word[1:].isdigit():
                options["-n"] = word[1:]
            elif word.startswith("-"):
                for index, letter in enumerate(word[1:], 2):
                    name = f"-{letter}"
                    value = (word[index:] or next(words, "")) if name in valued else ""
                    options[name] = f"{options[name]}\n{value}" if options.get(name) else value
                    if name in valued:
                        break
            else:
                operands.append(word)
        return options, operands

    def existing(self, names: Sequence[str], action: Action = "read") -> list[Target]:
        """The operands that are on disk. A glob stands for its directory, and a directory is only ever searched."""
        found = []
        for name in names[: targets.MAX_TARGETS]:
            path = targets.resolve(name, self.cwd)
            if path and not os.path.exists(path) and _is_glob(name):
                path = targets.resolve(targets.glob_folder(name), self.cwd)
            if path and os.path.exists(path):
                found.append(Target(path, (), "search" if os.path.isdir(path) else action))
        return found

    def rewritten(self, names: Sequence[str]) -> list[Target]:
        """The files that an edit in place went through."""
        from glob import glob

        matches = [
            sorted(glob(name, root_dir=self.cwd)) if "*" in name and UNKNOWN not in self.cwd + name else [name]
            for name in names
        ]
        return self.existing([name for group in matches for name in group], "edit")

    def changed(self, names: Sequence[str], action: Action = "edit") -> list[Target]:
        """The operands as written or deleted, whether or not they are on disk now."""
        found = []
        for name in names[: targets.MAX_TARGETS]:
            if _is_glob(name) and not os.path.exists(targets.resolve(name, self.cwd) or ""):
                found += self.existing([name])
            elif not name.startswith("/dev/"):
                found += targets.touched(name, self.cwd, action)
        return found

    def filtered(self, names: Sequence[str], wanted: Sequence[Span]) -> list[Target]:
        """The lines `wanted` of the named files, or of the one file that is piped in, whose target is narrowed."""
        if not names and len(self.piped or ()) != 1:
            return []
        found = self.existing(names) if names else list(self.piped or ())
        for target in found:
            if wanted and target.action == "read" and len(target.spans) <= 1:
                from_end = min(map(min, wanted)) < 0
                end = len(targets.lines_of(target.path)) if from_end else max(map(max, wanted))
                target.spans = tuple(line_ranges.pick(wanted, target.spans[0] if target.spans else (1, end)))
        return found


def _is_glob(name: str) -> bool:
    return any(wildcard in name for wildcard in targets.WILDCARDS)


def _show(call: Call) -> list[Target]:
    return call.filtered(call.parse()[1], [])


def _head(call: Call, lines: Callable[[str], list[Span]] = line_ranges.head_lines) -> list[Target]:
    options, names = call.parse("-n -c --lines --bytes")
    by_bytes = "-c" in options or "--bytes" in options
    return call.filtered(names, [] if by_bytes else lines(options.get("-n") or options.get("--lines", "")))


def _tail(call: Call) -> list[Target]:
    return _head(call, line_ranges.tail_lines)


def _sed(call: Call) -> list[Target]:
    options, names = call.parse("-e -f --expression --file")
    names = list(filter(None, names))  # BSD's `-i ''`
    script = options.get("-e") or options.get("--expression", "")
    if not script and "-f" not in options and names:
        script = names.pop(0)
    if "-i" in options or "--in-place" in options:
        return call.rewritten(names)
    return call.filtered(names, line_ranges.sed_lines(script) if "-n" in options or "--quiet" in options else [])


def _awk(call: Call) -> list[Target]:
    options, names = call.parse("-F -v -f")
    program = names.pop(0) if names and "-f" not in options else ""
    return call.filtered(names, line_ranges.awk_lines(program))


def _perl(call: Call) -> list[Target]:
    options, names = call.parse("-e -E -M")
    return call.rewritten(names) if "-i" in options else []


def _grep(call: Call) -> list[Target]:
    options, names = call.parse(SEARCH_OPTIONS)
    if not options.keys() & {"-e", "-f", "--regexp", "--file", "--files"}:
        names = names[1:]
    return call.existing(names or ([] if call.piped is not None else ["."]), "search")


def _list(call: Call) -> list[Target]:
    return call.existing(call.parse("-I -L")[1] or ["."], "search")


def _find(call: Call) -> list[Target]:
    tests = [index for index, word in enumerate(call.arguments) if word.startswith(("-", "(", "!"))]
    return call.existing(call.arguments[: tests[0] if tests else None] or ["."], "search")


def _write(call: Call) -> list[Target]:
    return call.changed(call.parse("-d -r -t")[1])


def _remove(call: Call) -> list[Target]:
    return call.changed(call.parse()[1], "delete")


def _copy(call: Call, moves: bool = False) -> list[Target]:
    options, names = call.parse("-t --target-directory")
    destination = options.get("-t") or options.get("--target-directory") or (names.pop() if names else "")
    folder = targets.resolve(destination, call.cwd)
    found = []
    for name in names[: targets.MAX_TARGETS]:
        if folder and (source := targets.resolve(name, call.cwd)):
            inside = os.path.join(folder, os.path.basename(source))
            if _is_glob(name) and not os.path.exists(inside):
                found += call.existing([destination])
            else:
                is_inside = destination.endswith("/") or len(names) > 1 or os.path.lexists(inside)
                found.append(Target(inside if is_inside else folder, (), "edit", source if moves else None))
    return found


def _move(call: Call) -> list[Target]:
    return _copy(call, moves=True)


def _git(call: Call) -> list[Target]:
    words, cwd = list(call.arguments), call.cwd
    while words and words[0].startswith("-"):
        option = words.pop(0)
        if option in ("-C", "-c") and words:
            value = words.pop(0)
            cwd = (targets.resolve(value, cwd) or cwd) if option == "-C" else cwd
    verb, inner = "".join(words[:1]), Call(words[1:], cwd, None)
    if verb in ("mv", "grep") or (verb == "rm" and "--cached" not in words):
        return PROGRAMS[verb](inner)
    if verb not in ("log", "show", "diff", "blame", "annotate", "ls-files"):
        return []
    options, names = inner.parse(_GIT_OPTIONS)
    lines, _, traced = options.get("-L", "").partition(":")
    named = [name.rpartition(":")[2] for name in [*names, traced] if name]  # `HEAD~2:src/a.py`
    found = inner.existing(named, "search" if verb == "ls-files" else "read")
    spans = [span for span in line_ranges.sed_lines(lines) if span[1] > 0]
    return [Target(target.path, spans, target.action) for target in found]


def writes_unnamed_files(program: str, arguments: list[str], here_document: str) -> bool:
    """Whether it applies a patch, brings back an earlier version, or runs an edit or an inline script that writes."""
    given = set(arguments)
    if program == "git":
        is_uncommitted_pick = "cherry-pick" in given and not given.isdisjoint(("-n", "--no-commit"))
        return is_uncommitted_pick or not given.isdisjoint(("apply", "restore")) or given >= {"checkout", "--"}
    if program in ("xargs", "find"):
        is_in_place = any(word.startswith(("-i", "-pi", "--in-place")) for word in given - {"-iname", "-ipath"})
        return is_in_place and not given.isdisjoint(("sed", "perl"))
    if program.rstrip("0123456789.") in _INTERPRETERS:
        return any("write" in text or "file_put" in text for text in (here_document, *arguments))
    return program == "patch"


# Their output is the lines of their input, so that a filter after them in a pipe picks lines of the file.
LINE_PRESERVING = ("cat", "nl", "bat", "head", "tail", "sed", "awk")

PROGRAMS: dict[str, Callable[[Call], list[Target]]] = {
    **dict.fromkeys(("cat", "nl", "bat", "less", "more", "diff"), _show),
    **dict.fromkeys(("grep", "egrep", "fgrep", "rg", "ag", "ugrep", "fd"), _grep),
    **dict.fromkeys(("ls", "tree"), _list),
    **dict.fromkeys(("tee", "touch"), _write),
    **dict.fromkeys(("rm", "unlink"), _remove),
    "awk": _awk,
    "cp": _copy,
    "find": _find,
    "git": _git,
    "head": _head,
    "mv": _move,
    "perl": _perl,
    "sed": _sed,
    "tail": _tail,
}
