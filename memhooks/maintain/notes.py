"""Adding a cue to the nearest hook file, and taking one out."""

import difflib
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.redact import printable, strip_private
from memhooks.core.repo import HOOK_FILE, Repo
from memhooks.core.scanner import holds_credential
from memhooks.hookfile import entries, text_of
from memhooks.hookfile.document import Document
from memhooks.hookfile.entries import CUES, amend
from memhooks.hookfile.model import Query
from memhooks.hookfile.parse import AUTO_TAG
from memhooks.hookfile.problems import quoted
from memhooks.maintain import writer
from memhooks.routing.chain import chain, summary
from memhooks.routing.merge import deep_merge, identity

_MAX_CHARACTERS = 1000


@dataclass(frozen=True)
class Noted:
    source: str  # the hook file, root-relative
    changed: bool  # false if it said as much already

    def __str__(self) -> str:
        return f"Noted in {self.source}." if self.changed else f"{self.source} has that cue already."


def add_note(
    repo: Repo,
    path: str,
    question: str,
    *,
    priority: float | None = None,
    roles: Sequence[str] = (),
    entities: Sequence[str | Mapping[str, Any]] = (),
    resources: Sequence[str | Mapping[str, Any]] = (),
    tags: Sequence[str] = (),
    backends: Mapping[str, Any] | None = None,
) -> Noted:
    """Add a cue to the hook file nearest to a root-relative path. A cue that is there already gains the settings."""
    roles = [role for listed in roles for role in listed.split(",")]  # as in MEMHOOKS_ROLE, so no role has a comma
    given = {"query": question, "priority": priority, "when": {"roles": roles} if roles else None}
    cue = _checked(given | {"entities": entities, "resources": resources, "tags": tags, "backends": backends or {}})
    source = _nearest(repo, path)
    return Noted(source, writer.rewrite(repo, source, lambda document: _with_cue(document, cue)))


def remove_note(repo: Repo, path: str, question: str, *, dry_run: bool = False) -> str:
    """Take a cue out of the hook file nearest to a root-relative path, and return that file's name."""

    def without_cue(document: Document) -> Document:
        for cue in matching(document.entries(CUES), question):
            document = entries.remove(document, CUES, cue)
        return document

    source = _nearest(repo, path)
    if dry_run:
        before = writer.read(repo, source)
        has_cue = without_cue(before) != before
    else:
        has_cue = writer.rewrite(repo, source, without_cue)
    if not has_cue:
        raise MemHooksError(f"{source} has no cue {quoted(question)}{_hint(repo, path, question)}")
    return source


def key_of(entry: str | dict[str, Any]) -> str:
    """Equal for entries that differ only in spacing, letter case or a last question mark."""
    return identity(text_of(entry)).casefold().rstrip("?？ ")


def matching(listed: Sequence[Any], text: str) -> list[Any]:
    return [entry for entry in listed if key_of(entry) == key_of(text)]


def _nearest(repo: Repo, path: str) -> str:
    if not (sources := chain(repo, path)):
        raise MemHooksError(f"no {HOOK_FILE} covers {repo.absolute(path)}; run `memhooks init`")
    return sources[-1]


def _checked(given: dict[str, Any]) -> dict[str, Any]:
    try:
        cue = Query.model_validate(_checked_text(given)).model_dump(exclude_defaults=True)
    except ValidationError as error:
        first = error.errors()[-1]
        where = ".".join(part for part in map(str, first["loc"]) if part.islower())
        raise UsageError(f"{where}: {first['msg'].lower()}") from None
    _checked_text(json.dumps(cue.get("backends", {})))  # some credentials are known only by their key
    if len(cue["query"]) > _MAX_CHARACTERS:
        raise UsageError(f"a cue is one question of at most {_MAX_CHARACTERS:,} characters, never the answer")
    if AUTO_TAG in cue.get("tags", []):
        raise UsageError(f"the tag {AUTO_TAG} marks anchors, and cannot go on a cue")
    return cue


def _checked_text(value: Any) -> Any:
    """The value with its strings trimmed. What must not be committed, or would not read back, is refused."""
    if isinstance(value, Mapping):
        return {_checked_text(key): _checked_text(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_checked_text(item) for item in value]
    if not isinstance(value, str):
        return value
    text = value.strip()
    if not text:
        raise UsageError("a question, name or tag cannot be empty")
    if printable(text) != text or "\n" in text:
        raise UsageError("a note must be one line, without control characters")
    if holds_credential(text):
        raise MemHooksError("the note holds something like a secret, and hook files are committed; leave it out")
    if strip_private(text) != text:
        raise MemHooksError("the note holds <private> text, and hook files are committed; leave it out")
    return text


def _with_cue(document: Document, cue: dict[str, Any]) -> Document:
    cues = document.entries(CUES)
    if not (same := matching(cues, cue["query"])):
        # Git sees a conflict where two branches add lines at one place, so each question picks a place of its own.
        position = 1 + zlib.crc32(cue["query"].encode()) % max(len(cues), 1)
        return entries.add(document, CUES, cue if len(cue) > 1 else cue["query"], position)
    old = same[-1] if isinstance(same[-1], dict) else {"query": same[-1]}
    new = _combined(old, cue | {"query": old["query"]})
    return document if new == old else amend(document, same[-1], new)


def _combined(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    combined = deep_merge(old, new)
    for key in ("entities", "resources", "tags", "roles"):
        if key in old and key in new:
            combined[key] = old[key] + [item for item in new[key] if item not in old[key]]
    if "when" in old and "when" in new:
        combined["when"] = _combined(old["when"], new["when"])
    return combined


def _hint(repo: Repo, path: str, question: str) -> str:
    for source in reversed(chain(repo, path)):
        cues = summary(repo, source)["fields"].get(CUES, [])
        if matching(cues, question):
            return f"; it comes from {source}, so give that as --path"
        if near := difflib.get_close_matches(question, [text_of(cue) for cue in cues], n=1):
            return f"; did you mean {quoted(near[0])} in {source}?"
    return ""
