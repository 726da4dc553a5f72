"""The frontmatter's fields in their clean form, and which of them a typed key stands for.

`python -m memhooks.hookfile.model` prints the JSON Schema.
"""

import difflib
import json
import re
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, get_origin

from pydantic import BaseModel, ConfigDict, Field

Text = Annotated[str, Field(min_length=1)]

Fraction = Annotated[float, Field(ge=0, le=1)]

Backends = Annotated[
    dict[str, dict[str, Any] | None], Field(description="Options by backend name or kind. Mappings merge recursively.")
]

MemoryTypes = Annotated[list[Literal["world", "experience", "observation"]], Field(description="For Hindsight.")]

ConnectionTypes = Annotated[
    list[Literal["semantic", "temporal", "entity", "causal"]], Field(description="For Hindsight.")
]


class Table(BaseModel):
    """A mapping whose own keys are known. Keys that start with `x-` are free for other tools."""

    model_config = ConfigDict(
        extra="forbid", use_attribute_docstrings=True, json_schema_extra={"patternProperties": {"^x-": {}}}
    )


class Entity(Table):
    """A named thing that memories mention: a service, class, person or term."""

    name: Text
    type: Text | None = None
    salience: Fraction | None = None


class Resource(Table):
    """A named file, document or page."""

    name: Text
    kind: Text | None = None
    salience: Fraction | None = None


class When(Table):
    """The conditions under which a cue is asked."""

    roles: list[Text] = []
    """Asked if one of these is active, or if no role is."""


class Query(Table):
    """A cue with settings of its own."""

    query: Text
    """The question."""
    priority: Fraction | None = None
    """Which cues come first when not all fit."""
    when: When | None = None
    entities: list[Text | Entity] = []
    resources: list[Text | Resource] = []
    tags: list[Text] = []
    backends: Backends = {}
    memory_types: MemoryTypes = []
    connection_types: ConnectionTypes = []


class Frontmatter(Table):
    """The YAML frontmatter of a MEMHOOKS.md file."""

    version: Literal["memhooks/v1", "memhooks/v2"] | None = Field(None, alias="schema")
    """Every key is valid under either version."""
    inherits: bool = True
    """False discards everything from the hook files above."""
    scope: Text | None = None
    """A label for this part of the repository."""
    sensitivity: Text | None = None
    """A label such as public, internal or private, which the user's config can refuse."""
    bank: Text | None = None
    """Which of the banks that the user allows to ask."""
    anchors: Literal["local", "file", "off"] | None = None
    """Where edited paths are recorded. The user's setting wins."""
    recall_queries: list[Text | Query] = []
    """The cues: questions to ask of memory when an agent works here."""
    entities: list[Text | Entity] = []
    """Names that sharpen every cue."""
    resources: list[Text | Resource] = []
    """Files, documents and pages that bear on this place."""
    tags: list[Text] = []
    """Labels that sharpen every cue."""
    exclude: list[Text] = []
    """Phrases, or gitignore patterns on a record's path, that keep a memory out."""
    knowledge_pages: list[Text] = []
    """Records to bring whole, by path or title."""
    backends: Backends = {}
    memory_types: MemoryTypes = []
    connection_types: ConnectionTypes = []
    mental_models: list[Text] = []
    """For Hindsight."""


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(dialect | Frontmatter.model_json_schema(), indent=2) + "\n"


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


if __name__ == "__main__":
    print(json_schema(), end="")
