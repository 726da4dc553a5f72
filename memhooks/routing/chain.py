"""From a path to its Route. This runs in every hook, so it costs a few `stat` calls for each directory level.

Files are read through a cache, and only a miss imports the parser.
"""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.glance import once_in_a_hook
from memhooks.core.redact import scrub
from memhooks.core.repo import HOOK_FILE
from memhooks.core.words import unique
from memhooks.routing.route import Route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence
    from typing import Any

    from memhooks.core.repo import Repo
    from memhooks.hookfile.parse import HookFile

# The right name first. Trying each costs less than listing a large directory.
SPELLINGS = (HOOK_FILE, "memhooks.md", "MemHooks.md", "Memhooks.md", "MEMHOOKS.MD", "MEMHOOKS.md.txt")
# Part of the cache's path. Raise it when the same bytes come to give another summary.
SUMMARY_VERSION = 1
_MAX_WARNINGS = 5


def route_for(
    repo: Repo, relative_path: str, *, roles: Sequence[str] = (), sensitivities: Collection[str] | None = None
) -> Route:
    """The merged route for a root-relative file or directory, which need not exist. "" is the root.

    `sensitivities` are the labels that the user allows; None allows all.
    """
    allowed = None if sensitivities is None else tuple(sensitivities)
    route = Route(repo.root, relative_path)
    vars(route).update(
        vars(_merged(repo, tuple(chain(repo, relative_path)), tuple(roles), allowed)), target=relative_path
    )
    return route


@once_in_a_hook
def _merged(repo: Repo, sources: Sequence[str], roles: Sequence[str], sensitivities: Collection[str] | None) -> Route:
    """A prompt brings a dozen paths, most of them under the same hook files."""
    route = Route(repo.root, "")
    if sources:
        from memhooks.routing.merge import merge

        merge(route, [(source, summary(repo, source)) for source in sources], roles, sensitivities)
    return route


def chain(repo: Repo, relative_path: str) -> list[str]:
    """The hook files from the root down to a path, whether or not they are in force."""
    return [source for folder in folders_down_to(repo, relative_path) if (source := hook_file_in(repo, folder))]


@once_in_a_hook
def folders_down_to(repo: Repo, relative_path: str) -> list[str]:
    """The root, and each directory that exists on the way from it to a path."""
    resolved = repo.relative(repo.absolute(relative_path))
    folders = [""]
    for name in filter(None, (relative_path if resolved is None else resolved).split("/")):
        folder = f"{folders[-1]}/{name}".lstrip("/")
        path = os.path.join(repo.root, folder)
        if name.lower() in ("..", ".git") or os.path.islink(path) or not os.path.isdir(path):
            break
        folders.append(folder)
    return folders


def active_roles(*given: str) -> list[str]:
    """The given roles and those in `MEMHOOKS_ROLE`. Commas separate several."""
    names = ",".join(filter(None, [*given, os.environ.get("MEMHOOKS_ROLE")])).split(",")
    return unique(filter(None, map(str.strip, names)))


@once_in_a_hook
def hook_file_in(repo: Repo, folder: str) -> str | None:
    """The root-relative name of this directory's hook file, however it is spelled."""
    for name in SPELLINGS:
        source = f"{folder}/{name}" if folder else name
        if os.path.lexists(os.path.join(repo.root, source)) and (name == HOOK_FILE or _is_ours(summary(repo, source))):
            return source
    return None


def summary(repo: Repo, source: str) -> dict[str, Any]:
    """A file as scrubbed plain data: `fields`, `guidance`, `anchors`, `is_broken` and `warnings` (less the path)."""
    path = repo.absolute(source)
    if os.path.islink(path) and repo.relative(path) is None:
        return summarise(read(repo, source))
    cache = repo.state("hookfiles", str(SUMMARY_VERSION))
    try:
        return state.cached(cache, path, lambda: summarise(read(repo, source, lasting_only=True)))
    except OSError:
        return summarise(read(repo, source))


def read(repo: Repo, source: str, *, lasting_only: bool = False) -> HookFile:
    """Parse a file afresh. One that cannot be opened comes back broken; with `lasting_only`, a passing error raises."""
    import errno

    from memhooks.hookfile.parse import parse, unreadable
    from memhooks.hookfile.problems import Problem

    try:
        file = parse(content(repo, source), source)
    except OSError as error:
        # These last until the file changes, and 0 is ours. Any other may pass, so it is never cached.
        if lasting_only and error.errno not in (0, errno.ENOENT, errno.ELOOP, errno.ENOTDIR):
            raise
        return unreadable(source, Problem("error", 1, "unreadable", error.strerror or "", "make it a readable file"))
    if (name := source.rpartition("/")[2]) != HOOK_FILE:
        cause = f"the file is named `{name}`"
        file.problems.insert(0, Problem("warning", 1, "file-name", cause, f"rename it to `{HOOK_FILE}`"))
    return file


def content(repo: Repo, source: str) -> bytes:
    """A file's bytes, up to one past the limit: a file that is too large may still say what it forbids."""
    from memhooks.hookfile.parse import MAX_BYTES

    path = repo.absolute(source)
    if repo.relative(path) is None:
        raise OSError(0, "a symbolic link that leaves the repository")
    os.stat(path)  # names the cause for a link that dangles or loops
    if not os.path.isfile(path):
        raise OSError(0, "not a regular file")  # opening a pipe would block
    with open(path, "rb") as file:
        return file.read(MAX_BYTES + 1)


def summarise(file: HookFile) -> dict[str, Any]:
    warnings = [str(problem) for problem in file.problems]
    if len(warnings) > _MAX_WARNINGS:
        rest = file.problems[_MAX_WARNINGS - 1 :]
        warnings[_MAX_WARNINGS - 1 :] = [f"{rest[0].line}: {len(rest)} more problems; run `memhooks validate`"]
    return {
        "fields": _scrubbed(file.fields),
        "guidance": scrub(file.guidance),
        "anchors": [path for path in file.anchors if scrub(path) == path],
        "is_broken": file.is_broken,
        "warnings": warnings,
    }


def _is_ours(misspelt: dict[str, Any]) -> bool:
    """`memhooks.md` may be a page about MemHooks, with a site's own `title` and `tags`."""
    only_the_name_is_off = misspelt["fields"] and len(misspelt["warnings"]) == 1
    return bool(only_the_name_is_off or misspelt["fields"].keys() - {"tags"} or misspelt["is_broken"])


def _scrubbed(value: Any) -> Any:
    """The data without credentials and private spans, and without the entries that had nothing else."""
    if isinstance(value, str):
        return scrub(value).strip()
    if isinstance(value, list):
        return [item for item in map(_scrubbed, value) if not _is_blank(item)]
    if isinstance(value, dict):
        return {scrub(key): _scrubbed_option(key, item) for key, item in value.items()}
    return value


def _scrubbed_option(key: str, value: Any) -> Any:
    """Some credentials are known only by their key, as in `api_key: abc12345`."""
    if isinstance(value, str) and (whole := scrub(f"{key}: {value}")).startswith(f"{key}: "):
        return whole[len(key) + 2 :].strip()
    return _scrubbed(value)


def _is_blank(entry: Any) -> bool:
    return entry == "" or (isinstance(entry, dict) and "" in (entry.get("query"), entry.get("name")))
