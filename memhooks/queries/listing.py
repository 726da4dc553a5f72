"""Found memories as lines of text, or as JSON."""

from collections.abc import Sequence
from typing import Any, Literal

from memhooks.core.config import LOCAL
from memhooks.core.questions import is_commit
from memhooks.core.quoting import cut, inline, is_token, token
from memhooks.core.redact import printable
from memhooks.queries.packs import Pack
from memhooks.recall.render import kind_of
from memhooks_adapters.base import Memory

Detail = Literal["ids_only", "summary", "detailed"]

_TITLE_BYTES = 100
_EXCERPT_BYTES = 600
_REF_BYTES = 300
_WIDEST_COLUMN = 40


def ref_of(memory: Memory) -> str:
    """A memory's id as it is typed."""
    if memory.backend != LOCAL:
        return f"{memory.backend}:{memory.id}"
    return memory.id[:8] if is_commit(memory) else memory.id


def is_personal(memory: Memory) -> bool:
    """Whether it is this user's alone."""
    return memory.backend == LOCAL and memory.source.startswith("personal/")


def as_json(found: Pack, detail: Detail | None = None) -> dict[str, Any]:
    """`ref` is what `timeline` and `show` take. With no `detail`, texts are whole."""
    texts = [excerpt(one, detail) if detail else one.text for one in found.memories]
    listed = [
        {"ref": ref_of(one), **one.fields(), "text": text} for one, text in zip(found.memories, texts, strict=True)
    ]
    return {"status": found.status, "memories": listed, "warnings": found.warnings}


def rows(memories: Sequence[Memory], detail: Detail = "summary", centre: Memory | None = None) -> list[str]:
    """One entry for each memory. In a timeline, an arrow marks the `centre`."""
    refs = [inline(ref_of(memory), _REF_BYTES) for memory in memories]
    if detail == "ids_only":
        return refs
    kinds = [inline(memory.type or "memory", _WIDEST_COLUMN) for memory in memories]
    ref_width, kind_width = (min(max(map(len, column), default=0), _WIDEST_COLUMN) for column in (refs, kinds))
    entries = []
    for memory, ref, kind in zip(memories, refs, kinds, strict=True):
        mark = "" if centre is None else "→ " if memory.id == centre.id else "  "
        start = f"{mark}{ref:<{ref_width}}  {inline(memory.date or 'undated', 30):<10}  {kind:<{kind_width}}  "
        status = f"[{inline(memory.status)}] " if memory.status else ""
        if detail == "summary":
            entries.append(start + status + excerpt(memory, detail))
        else:
            lines = [f"{start}{status}{_places(memory)}", *f"{excerpt(memory, detail)}\n".split("\n")]
            entries.append("\n    ".join(lines).rstrip() + "\n")
    return entries


def excerpt(memory: Memory, detail: Detail) -> str:
    """As much of the text as a level of detail shows."""
    if detail == "detailed":
        return cut(printable(memory.text).strip(), _EXCERPT_BYTES)
    return inline(memory.title or memory.text, _TITLE_BYTES) if detail == "summary" else ""


def heading(memory: Memory) -> str:
    """What stands above a memory's full text."""
    ref = ref_of(memory)
    source = "" if memory.source in (ref, memory.id, f"commit {ref}") else memory.source
    name = token(ref) if is_token(ref) or not source or memory.backend != LOCAL else ""
    facts = [f"{kind_of(memory)} {name}".rstrip(), token(memory.date or "undated"), token(source)]
    line = ", ".join(filter(None, facts))
    status = f" [{inline(memory.status)}]" if memory.status else ""
    return f"{line}{status} {_places(memory)}".rstrip()


def _places(memory: Memory) -> str:
    lists = {"paths": [*map(token, memory.paths)], "tags": [*map(token, memory.tags)]}
    listed = "; ".join(f"{label}: {inline(', '.join(names))}" for label, names in lists.items() if names)
    return f"({listed})" if listed else ""
