"""Putting suggestions into a directory's own hook file."""

import posixpath

from memhooks.core.repo import HOOK_FILE, Repo
from memhooks.hookfile import entries
from memhooks.hookfile.document import Document
from memhooks.maintain import notes, writer
from memhooks.maintain.suggest.model import Suggestion
from memhooks.routing.chain import hook_file_in

_NEW_FILE = ["---", "schema: memhooks/v1", "---"]


def source_for(repo: Repo, folder: str) -> str:
    return hook_file_in(repo, folder) or posixpath.join(folder, HOOK_FILE)


def write(repo: Repo, folder: str, suggestions: list[Suggestion]) -> None:
    """Each entry gets its evidence as a comment, for whoever reviews the change."""

    def change(document: Document) -> Document:
        if not document.text:
            document = document.with_lines(0, 0, _NEW_FILE)
        for each in suggestions:
            if not notes.matching(document.entries(each.key), each.text):
                shared = [memory.source for memory in each.evidence if not memory.source.startswith("personal/")]
                cited = ", ".join(source.removeprefix("commit ") for source in shared)
                line = f"- {document.inline(each.text)}" + (f"  # see {cited}" if cited else "")
                document = entries.add(document, each.key, each.text, lines=[line])
        return document

    writer.rewrite(repo, source_for(repo, folder), change)
