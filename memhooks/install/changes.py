"""Working out every file's new bytes before any is written, so that one bad file leaves all of them untouched."""

import contextlib
import difflib
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from memhooks.core import files, state
from memhooks.core.errors import MemHooksError
from memhooks.core.links import refuse_way_out
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.install.documents.tree import DocumentError
from memhooks.install.parts import NAME, Hooks, OwnFile, Part

_MAX_SETTINGS_BYTES = 32 << 20
_FOLDERS_WE_MAKE: tuple[str, ...] = ("memhooks", "plugins", ".claude", ".codex", ".gemini", ".hermes", ".opencode")
_FOLDERS_WE_MAKE += ("hooks", ".github", ".copilot", ".cursor")


@dataclass
class Change:
    path: Path
    before: bytes | None  # None: no file
    after: bytes | None
    # What `uninstall` would leave, where that is not `before`: it cannot tell the user's `"hooks": {}` from ours.
    lossy_undo: bytes | None = None

    def diff(self, name: str) -> str:
        old, new = (files.decode(data or b"").splitlines() for data in (self.before, self.after))
        return "\n".join(difflib.unified_diff(old, new, name, name, lineterm="", n=1))

    def apply(self) -> None:
        if self.after is None:
            _delete(self.path)
        else:
            files.write_atomic(str(self.path), self.after, mode=0o777 if self.after.startswith(b"#!") else 0o666)
        if self.lossy_undo is not None:
            state.save(_receipt_path(self.path), (self.lossy_undo, self.before))
        elif NAME not in files.decode(self.after or b""):
            files.remove(_receipt_path(self.path))


def to_install(parts: Sequence[Part], repo: Repo) -> list[Change]:
    changes = []
    for path, group in _by_file(parts).items():
        before = read_settings(path, repo)
        after = _with_parts(before, group)
        if after != before:
            undo = _remainder(after, group)
            had_none_of_ours = _without_parts(before, group) == (before or b"")
            is_lossy = before is not None and undo != before and had_none_of_ours
            changes.append(Change(path, before, after, (undo or b"") if is_lossy else None))
    return changes


def to_uninstall(parts: Sequence[Part], repo: Repo) -> list[Change]:
    changes = []
    for path, group in _by_file(parts).items():
        before = read_settings(path, repo)
        if before is None or _without_parts(before, group) == before:
            continue
        after = _remainder(before, group)
        receipt = state.load(_receipt_path(path))
        if receipt and receipt[0] == (after or b""):
            after = receipt[1]
        elif after is None and path.is_symlink():
            after = _without_parts(before, group)
        changes.append(Change(path, before, after))
    return changes


def kept_edits(parts: Sequence[Part], repo: Repo) -> Iterator[str]:
    """What `install` leaves as the user made it, and how to have ours instead."""
    for part in parts:
        text, name = settings_text(part.path, repo), shown(part.path)
        if isinstance(part, Hooks) and (events := part.edits(text)):
            yield f"Kept your changes to {', '.join(events)} in {name}; for our own entries, uninstall first."
        elif isinstance(part, OwnFile) and part.is_edited(text):
            yield f"Kept {name} as you edited it, so it gets no updates; for ours, delete it and install again."


def carry_out(changes: list[Change], *, dry_run: bool) -> None:
    """Make each change and name it; in a dry run, show it instead."""
    for change in changes:
        verb = "create" if change.before is None else "delete" if change.after is None else "update"
        name = shown(change.path)
        if (real := Path(os.path.realpath(change.path))) != change.path:
            name += f" (through a link: {real})"
        if dry_run:
            print(printable(f"Would {verb} {name}\n{change.diff(shown(change.path))}"))
        else:
            change.apply()
            print(printable(f"{verb.capitalize()}d {name}"))


def shown(path: Path) -> str:
    """A path as the user would type it."""
    if path.is_relative_to(Path.cwd()) and not Path.home().is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)


def read_settings(path: Path, repo: Repo) -> bytes | None:
    refuse_way_out(repo, str(path), follow_own=True, fix="remove it, or use --user")
    try:
        return files.read_bytes(str(path), _MAX_SETTINGS_BYTES)
    except FileNotFoundError:
        return None
    except MemHooksError as error:
        raise MemHooksError(f"{path}: {error}") from None


def settings_text(path: Path, repo: Repo) -> str:
    return files.decode(read_settings(path, repo) or b"")


def _with_parts(data: bytes | None, parts: Sequence[Part]) -> bytes:
    return _edited(parts[0].path, data, [part.added for part in parts])


def _without_parts(data: bytes | None, parts: Sequence[Part]) -> bytes:
    return _edited(parts[0].path, data, [part.removed for part in parts])


def _edited(path: Path, data: bytes | None, edits: Iterable[Callable[[str], str]]) -> bytes:
    """The bytes after the edits, in the file's own encoding."""
    try:
        mark, text, encoding = files.decode_exactly(data or b"")
        # JSON and YAML allow a lone CR as the line end, and TOML does not.
        line_end = "\r" if "\r" in text and "\n" not in text and path.suffix != ".toml" else "\n"
        text = text.replace(line_end, "\n")
        for edit in edits:
            text = edit(text)
        return mark + text.replace("\n", line_end).encode(encoding, "surrogateescape")
    except UnicodeError:
        raise MemHooksError(f"{path}: cannot be edited as {encoding}; save it as UTF-8") from None
    except DocumentError as error:
        raise MemHooksError(f"{path}:{error.line}: {error}") from None
    except MemHooksError as error:
        raise MemHooksError(f"{path}: {error}") from None


def _remainder(data: bytes, parts: Sequence[Part]) -> bytes | None:
    """None if nothing is left that is worth a file."""
    rest = _without_parts(data, parts)
    return None if "".join(files.decode(rest).split()) in ("", "{}") else rest


def _by_file(parts: Iterable[Part]) -> dict[Path, list[Part]]:
    groups: dict[Path, list[Part]] = {}
    for part in parts:
        groups.setdefault(part.path, []).append(part)
    return groups


def _delete(path: Path) -> None:
    """Delete a file, and the runtime's folders above it if that empties them."""
    path.unlink()
    if path.name == "__init__.py":
        shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    with contextlib.suppress(OSError):  # not empty
        for folder in takewhile(lambda folder: folder.name in _FOLDERS_WE_MAKE, path.parents):
            folder.rmdir()


def _receipt_path(path: Path) -> str:
    return os.path.join(state.user_dir("cache"), "originals", state.digest(os.path.realpath(path)))
