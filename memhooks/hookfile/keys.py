"""Which key a typed word stands for, and what kind of value that key takes."""

import difflib
import re
from functools import cache, lru_cache
from typing import get_origin

from memhooks.hookfile.model import Entity, Frontmatter, Query, Resource, Table, When

# The lists whose entries may be mappings. The first key of each mapping is what a bare string stands for.
ENTRIES: dict[str, type[Table]] = {"recall_queries": Query, "entities": Entity, "resources": Resource}
QUESTIONS = ("recall_queries", "query")
PHRASES = (*QUESTIONS, "entities", "resources", "name", "exclude", "knowledge_pages", "mental_models")
LISTS = frozenset(
    name
    for table in (Frontmatter, When)
    for name, field in table.model_fields.items()
    if get_origin(field.annotation) is list
)

_SYNONYMS = {
    "recall_queries": ("queries", "query", "recall_query", "recall", "cues", "questions"),
    "query": ("question", "cue", "text"),
    "name": ("text",),
    "entities": ("entity",),
    "when": ("roles", "role"),
}
_TYPO_SIMILARITY = 0.82  # `excludes` and `tag` pass; `include` and `score` do not


@cache
def keys_of(table: type[Table]) -> tuple[str, ...]:
    return tuple(field.alias or name for name, field in table.model_fields.items())


def normal(typed: str) -> str:
    """One spelling for `Recall-Queries`, `recall queries` and `recallQueries`."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", typed.strip()).lower()


@lru_cache(maxsize=1024)
def meant(typed: str, table: type[Table] = Frontmatter) -> str | None:
    """The table's key that `typed` can only be meant as, or None."""
    key, known = normal(typed), keys_of(table)
    if key in known:
        return key
    if key.startswith("x_"):
        return None
    synonyms = [name for name in known if key in _SYNONYMS.get(name, ())]
    return next(iter(synonyms or difflib.get_close_matches(key, known, n=1, cutoff=_TYPO_SIMILARITY)), None)


def nearest(typed: str, table: type[Table]) -> str | None:
    """A looser match than `meant`: good enough to suggest, not to act on."""
    return next(iter(difflib.get_close_matches(normal(typed), keys_of(table), n=1)), None)
