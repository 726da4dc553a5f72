"""Where Markdown records live, and whether they have changed."""

from __future__ import annotations

import os

from memhooks.core import state
from memhooks.core.config import identity_of
from memhooks.core.repo import HOOK_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeAlias

    from memhooks.core.repo import Repo

    Stamps: TypeAlias = dict[str, tuple[int, int, int, int] | None]

STORE = ".memhooks/memories"
JOURNAL = "conversation"  # the type of a kept conversation
# Looked at even when git does not track them. Tracked folders with one of FOLDER_NAMES count at any depth.
USUAL_FOLDERS = (STORE, ".claude/memory", "adr", "decisions", "doc/adr", "docs/adr", "docs/adrs", "docs/decisions")
FOLDER_NAMES = (
    *("adr", "adrs", "decisions", "decision-log", "decision-records", "design-decisions"),
    *("architecture-decisions", "architecture-decision-records", "rfc", "rfcs", "rfd", "postmortems", "post-mortems"),
)
_MARKDOWN = ("md", "markdown")
ENDINGS = (*_MARKDOWN, "mdx", "rst", "adoc", "asciidoc")
_FRONT_PAGES = ("readme", "index", "_index")
# After any placeholder for a number, as in `0000-template`. A record about an e-mail template is none of these.
_SCAFFOLDS = ("readme", "template", *(f"{kind}{gap}template" for kind in ("adr", "madr", "decision") for gap in "-_"))
_MAX_DEPTH = 6


def personal_folders(repo: Repo, kind: str = "memories") -> list[str]:
    """The user's own memories of this project. New ones go in the first; the rest go by its earlier names."""
    identity, data, folders = identity_of(repo), state.user_dir("data"), {}
    for project in identity.names:
        name = "".join(c if c.isalnum() else "-" for c in project.replace("\\", "/").rpartition("/")[2])
        folders[project] = os.path.join(data, kind, f"{name[:40]}-{state.digest(project)}")
    identity.keep([project for project, folder in folders.items() if os.path.isdir(folder)])
    state.make_private(data)  # a memory's file is named after its first words
    return [*folders.values()]


def journal_folders(repo: Repo) -> list[str]:
    """Where earlier releases kept conversations, as Markdown."""
    return personal_folders(repo, "journals")


def has_conversations(repo: Repo) -> bool:
    """Whether any are kept for this project, not counting journals."""
    return any(map(os.path.isdir, personal_folders(repo, "conversations")))


def source_of(repo: Repo, path: str) -> str:
    """How a record's file is cited. A personal one's place on this machine is nobody's business."""
    name = os.path.basename(path)
    return f"personal/{name}" if path.startswith(state.user_dir("data")) else repo.relative(path) or name


def scan(repo: Repo, tracked_folders: list[str], agents_folders: list[str]) -> tuple[Stamps, Stamps]:
    """What `walk` finds in every folder of records."""
    in_repo = [repo.absolute(name) for name in (*USUAL_FOLDERS, *tracked_folders)]
    roots = [folder for folder in in_repo if repo.relative(folder) is not None] + personal_folders(repo)
    return walk(roots + agents_folders, ENDINGS)


def name_of(path: str) -> str:
    """Its file's name without the ending; for the front page of a record that is a folder, the folder's name."""
    folder, name = os.path.split(path)
    stem = os.path.splitext(name)[0]
    return os.path.basename(folder) if stem.lower() in _FRONT_PAGES else stem


def walk(roots: list[str], endings: tuple[str, ...] = _MARKDOWN) -> tuple[Stamps, Stamps]:
    """The stamps of these folders, missing ones too, and of the records in them, by path on disk."""
    folders: Stamps = {}
    files: Stamps = {}
    pending = [(folder, 0) for folder in roots]
    for folder, depth in pending:
        if folder in folders:
            continue
        folders[folder] = state.stamp(folder)
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and depth < _MAX_DEPTH:
                pending.append((entry.path, depth + 1))
            elif _is_record(entry.name, endings, depth > 0 and _is_numbered(folder)) and entry.is_file(
                follow_symlinks=False
            ):
                files[entry.path] = state.stamp(entry.path)
    return folders, files


def _is_numbered(folder: str) -> bool:
    """As `0003-queue` is, and a year's or a team's folder is not."""
    name = os.path.basename(folder).lower().removeprefix("adr").removeprefix("rfc").lstrip("-_")
    return name[:1].isdigit() and not (len(name) == 4 and name.isdigit() and name.startswith("20"))


def _is_record(name: str, endings: tuple[str, ...], in_own_folder: bool) -> bool:
    stem, _, ending = name.lower().rpartition(".")
    is_scaffold = stem.lstrip("0nx-_") in _SCAFFOLDS or stem in _FRONT_PAGES or name == HOOK_FILE
    is_front_page = in_own_folder and stem in _FRONT_PAGES
    return ending in endings and (is_front_page or not is_scaffold) and not name.startswith(".")
