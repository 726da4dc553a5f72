"""The folders of records that git tracks: those with a usual name, and those that a project's ADR tools name."""

import posixpath
import re

from memhooks.core import git
from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes
from memhooks.core.repo import Repo
from memhooks.local.records.folders import ENDINGS, FOLDER_NAMES

# A tool's file, and what stands before each folder in it.
_TOOLS = {
    ".adr-dir": r"\A",
    ".log4brains.yml": r"\badrFolder:",
    ".adr.json": r'"path"\s*:',
    "adr.config.json": r'"path"\s*:',
    "adrs.toml": r"\badr_dir\s*=",
    "catalog-info.yaml": r"\bbackstage\.io/adr-location:",
}
_FOLDER = r"""\s*["']?([^"'\r\n#]+)"""
_MAX_BYTES = 64 * 1024


def record_folders(repo: Repo) -> list[str]:
    if not repo.git_dir:
        return []
    patterns = [*(f":(icase)*.{ending}" for ending in ENDINGS), *(f"*{name}" for name in _TOOLS)]
    found = set()
    for file in git.text(repo, "ls-files", "-z", "--", *patterns).split("\0"):
        *parts, name = file.split("/")
        if name in _TOOLS:
            found.update(_named_in(repo, file, _TOOLS[name]))
        elif depth := next((at for at, part in enumerate(parts, 1) if _is_usual(part)), 0):
            found.add("/".join(parts[:depth]))
    return sorted(found)


def _is_usual(folder: str) -> bool:
    return folder.lower().replace("_", "-").replace(" ", "-").lstrip(".") in FOLDER_NAMES


def _named_in(repo: Repo, file: str, key: str) -> list[str]:
    """Never the root, or every page of the project would be a decision."""
    try:
        text = decode(read_bytes(repo.absolute(file), _MAX_BYTES)) if repo.relative(repo.absolute(file)) else ""
    except (OSError, MemHooksError):
        return []
    named = (posixpath.join(posixpath.dirname(file), name.strip()) for name in re.findall(key + _FOLDER, text))
    return [folder for name in named if (folder := repo.relative(repo.absolute(name.replace("\\", "/"))))]
