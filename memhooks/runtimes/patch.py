"""Targets of a V4A patch (`*** Begin Patch`), the way that Codex edits and that Hermes and OpenCode may."""

from __future__ import annotations

from memhooks.core.event import Target
from memhooks.runtimes import targets

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Span


def patch_targets(patch: str, cwd: str) -> list[Target]:
    """The files that an applied patch added, changed, moved and deleted."""
    found: list[Target] = []
    for verb, typed, body in _sections(patch)[: targets.MAX_TARGETS]:
        if verb == "add":
            found += targets.touched(typed, cwd, "edit")
        elif verb == "delete":
            found += targets.touched(typed, cwd, "delete")
        else:
            old, _, new = typed.partition("\0" if verb == "update" else " -> ")
            if path := targets.resolve((new or old).strip(), cwd):
                moved_from = targets.resolve(old.strip(), cwd) if new else None
                found.append(Target(path, _changed_lines(body, path), "edit", moved_from))
    return found


def patched_texts(patch: str, cwd: str) -> dict[str, str]:
    """What each file will hold once a patch is applied; nothing if a hunk does not fit."""
    texts = {}
    for verb, typed, body in _sections(patch)[: targets.MAX_TARGETS]:
        if verb != "move" and (path := targets.resolve(typed.partition("\0")[0], cwd)):
            lines = _patched(targets.lines_of(path), body) if verb == "update" else [line[1:] for line in body if line]
            if lines is None:
                return {}
            texts[path] = "".join(f"{line}\n" for line in lines)
    return texts


def _patched(lines: list[str], body: list[str]) -> list[str] | None:
    position = 0
    for hunk in ("\n@@\n" + "\n".join(body).rstrip("\n")).split("\n@@")[1:]:
        scope, *changes = hunk.split("\n")
        bare = [line.strip() for line in lines]
        if (scope := scope.strip("@ \t")) and scope in bare[position:]:
            position = bare.index(scope, position)
        if changes:
            old = [line[1:].strip() for line in changes if not line.startswith("+")]
            new = [line[1:] for line in changes if not line.startswith("-")]
            starts = (at for at in range(position, len(lines)) if bare[at : at + len(old)] == old)
            if (start := next(starts, None) if old else len(lines)) is None:
                return None
            lines[start : start + len(old)] = new
            position = start + len(new)
    return lines


def _sections(patch: str) -> list[tuple[str, str, list[str]]]:
    """Each file's verb, path and lines. A `Move to` follows the path after a NUL."""
    sections: list[tuple[str, str, list[str]]] = []
    for line in patch.replace("\r\n", "\n").split("\n"):
        if line.startswith("***"):
            heading, _, typed = line[3:].partition(":")
            words = heading.lower().split()
            if words == ["move", "to"] and sections:
                verb, old, body = sections.pop()
                sections.append((verb, f"{old}\0{typed.strip()}", body))
            elif words[1:] == ["file"] and words[0] in ("add", "update", "delete", "move"):
                sections.append((words[0], typed.strip(), []))
        elif sections:
            sections[-1][2].append(line)
    return sections


def _changed_lines(body: list[str], path: str) -> list[Span]:
    """Hunks carry no line numbers, so each is looked up in the file, from where the one before it was found."""
    text = "\n" + "\n".join(line.strip() for line in targets.lines_of(path)) + "\n"
    spans: list[Span] = []
    position = 0
    for hunk in ("\n@@\n" + "\n".join(body).rstrip("\n")).split("\n@@")[1 : targets.MAX_SPANS + 2]:
        scope, *lines = hunk.split("\n")
        if scope := scope.strip("@ \t"):
            position = max(position, text.find(f"\n{scope}", position))
        kept = [line[1:].strip() for line in lines if not line.startswith("-")]
        start = text.find("\n" + "\n".join(kept) + "\n", position) if any(kept) else -1
        if start >= 0:
            position = start
            spans += targets.hunk_spans(text.count("\n", 0, start) + 1, lines)
    return spans
