"""`knowledge_pages` on the local backend: Markdown files named by path or title."""

from __future__ import annotations

from memhooks.core.errors import MemHooksError
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.local.sources import Sources


def page_named(sources: Sources, name: str) -> list[Memory]:
    """The indexed record of that name, or else the repository's Markdown file at that path."""
    if sources.records and (record := sources.records.named(name)):
        return [sources.records.memory(record, 1.0)]
    repo = sources.repo
    path = repo.relative(repo.absolute(name.lstrip("/")))
    if not path or not path.lower().endswith((".md", ".markdown")):
        return []
    from memhooks.core import git
    from memhooks.local.records.reader import read_record

    try:
        # An ignored file is the user's own, and a cloned hook file has no say over it.
        if repo.git_dir and git.run(repo, "check-ignore", "--", f"./{path}", ok=(0, 1)):
            return []
        page = read_record(repo.absolute(path))
    except (OSError, MemHooksError):
        return []
    fields = {name: getattr(page, name) for name in ("date", "title", "tags", "paths", "status")}
    return [Memory(path, page.text, source=path, score=1.0, type=page.type or "page", **fields)]
