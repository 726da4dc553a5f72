"""The folders in which Claude Code and Gemini CLI keep their own notes on a project. We only ever read them."""

from __future__ import annotations

import os

from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo

_LOCAL_SETTINGS = ".claude/settings.local.json"
_MAX_SETTINGS_BYTES = 1 << 20
_LONGEST_SLUG = 200
_TRANSCRIPTS_ASKED, _TRANSCRIPT_BYTES = 20, 1 << 16


def find(repo: Repo) -> tuple[dict[str, str], list[str]]:
    """The agent of each folder, which may not be there yet; and the files whose change can move one."""
    claude = os.path.expanduser(os.environ.get("CLAUDE_CONFIG_DIR") or os.path.join("~", ".claude"))
    gemini = os.path.join(os.path.expanduser(os.environ.get("GEMINI_CLI_HOME") or "~"), ".gemini")
    roots = _roots(repo)
    settings = [repo.absolute(_LOCAL_SETTINGS), os.path.join(claude, "settings.json")]
    projects = os.path.join(gemini, "projects.json")
    moved = _moved(repo, *settings)
    found = dict.fromkeys([moved] if moved else _claude_folders(os.path.join(claude, "projects"), roots), "claude")
    if isinstance(names := _value(projects, "projects"), dict):
        listed = (names[root] for root in roots if isinstance(names.get(root), str))
        found |= {os.path.join(gemini, "tmp", name, "memory"): "gemini" for name in listed}
    return found, [*settings, projects]


def _roots(repo: Repo) -> list[str]:
    """Claude Code's work trees share the notes of the main checkout."""
    main, name = os.path.split(repo.common_dir or "")
    return [*dict.fromkeys([repo.root, main] if name == ".git" else [repo.root])]


def _moved(repo: Repo, local: str, users: str) -> str:
    """A committed file has no say, or a clone could have any folder read."""
    folder = _value(local, "autoMemoryDirectory")
    if folder and repo.git_dir:
        from memhooks.core import git

        is_own = repo.relative(local) == _LOCAL_SETTINGS and not os.path.exists(repo.absolute(".claude/.git"))
        folder = is_own and not git.run(repo, "ls-files", "--", f":(icase){_LOCAL_SETTINGS}") and folder
    folder = (repo.git_dir and folder) or _value(users, "autoMemoryDirectory")
    path = os.path.normpath(os.path.expanduser(folder)) if isinstance(folder, str) else ""
    return path if os.path.isabs(path) and not os.path.expanduser("~").startswith(path) else ""


def _claude_folders(projects: str, roots: list[str]) -> list[str]:
    found = []
    for root in roots:
        slug = "".join(c if c.isascii() and c.isalnum() else "-" * (1 + (c > "\uffff")) for c in root)
        names = [slug]
        if len(slug) > _LONGEST_SLUG:  # it is cut, and given a hash
            names = [name for name in _names_in(projects) if name.startswith(slug[:_LONGEST_SLUG])]
        folders = (os.path.join(projects, name) for name in names)
        found += [os.path.join(folder, "memory") for folder in folders if not _is_anothers(folder, root)]
    return found


def _is_anothers(folder: str, root: str) -> bool:
    """`my_app` and `my-app` share a folder. The transcripts beside the notes say who has used it."""
    if not os.path.isdir(os.path.join(folder, "memory")):
        return False
    import json
    import re

    places = []
    for name in [name for name in _names_in(folder) if name.endswith(".jsonl")][:_TRANSCRIPTS_ASKED]:
        try:
            with open(os.path.join(folder, name), "rb") as file:
                if cwd := re.search(rb'"cwd": ?("(?:[^"\\]|\\.)*")', file.read(_TRANSCRIPT_BYTES)):
                    places.append(os.path.realpath(json.loads(cwd[1])))
        except (OSError, ValueError):
            continue
    return bool(places) and not any(f"{place}{os.sep}".startswith(root + os.sep) for place in places)


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _value(path: str, key: str) -> object:
    """From a JSON object. A file that the agent could not read either says nothing."""
    try:
        if key.encode() not in (data := read_bytes(path, _MAX_SETTINGS_BYTES)):
            return None
        import json

        return json.loads(data).get(key)
    except (OSError, ValueError, AttributeError, MemHooksError):
        return None
