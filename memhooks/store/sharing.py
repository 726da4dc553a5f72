"""From a personal memory or a conversation's excerpt to a draft of a memory that can be committed."""

import os
from contextlib import closing

from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes
from memhooks.core.redact import printable
from memhooks.core.repo import Repo
from memhooks.core.scanner import scrub_for_storage
from memhooks.local.backend import LocalBackend
from memhooks.local.records.reader import IMPORTANCE, MAX_BYTES, TYPES
from memhooks.store import catalog
from memhooks.store.memories import MAX_CHARACTERS, MAX_LABELS, Remembered, remember
from memhooks_adapters.base import Request


def share(repo: Repo, name: str, type: str | None = None) -> tuple[Remembered, str]:
    """The draft, and its file's text. What it was made from stays as it is."""
    with closing(LocalBackend(repo, load_settings(repo))) as local:
        memory = local.get(printable(name), Request())
    if not memory:
        raise MemHooksError(f"no excerpt or personal memory has the id {name}; `memhooks search` lists ids")
    if not memory.source.startswith("personal/"):
        raise MemHooksError(f"{memory.source} is in the repository already")
    text, importance = memory.text, "medium"
    if memory.type == "conversation":
        text = f"{memory.title}\n\nFrom a conversation on {memory.date}:\n\n{text}"
    elif stored := catalog.named(repo, memory.id):
        importance = next((word for word, value in IMPORTANCE.items() if value == stored.record.importance), importance)
    if len(text) > MAX_CHARACTERS:
        raise MemHooksError(f"{name} is too long for one memory; share an excerpt, whose id ends in `#` and a number")
    text = text.replace(repo.root + os.sep, "").replace(os.path.join(os.path.expanduser("~"), ""), f"~{os.sep}")
    _refuse_a_second(repo, name, text)
    own_type = memory.type if memory.type in TYPES else "decision" if memory.type == "conversation" else "context"
    paths, tags = memory.paths[:MAX_LABELS], memory.tags[:MAX_LABELS]
    draft = remember(repo, text, type=type or own_type, importance=importance, paths=paths, tags=tags)
    return draft, decode(read_bytes(draft.path, 4 * MAX_BYTES)).strip()


def _refuse_a_second(repo: Repo, name: str, text: str) -> None:
    said = scrub_for_storage(text).split()
    for one in catalog.stored(repo):
        if not one.is_personal and one.record.text.split() == said:
            raise MemHooksError(f"{name} is shared already, as {one.source}")
