"""Merging stored memories that say the same. Every distinct text, path and tag survives."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes, write_atomic
from memhooks.core.redact import scrub
from memhooks.core.repo import Repo
from memhooks.core.words import terms, unique
from memhooks.local.records.folders import JOURNAL
from memhooks.local.records.index import alias
from memhooks.local.records.reader import IMPORTANCE, MAX_BYTES, parse_record, split_frontmatter
from memhooks.store import catalog
from memhooks.store.catalog import Stored
from memhooks.store.document import render
from memhooks.store.memories import MAX_CHARACTERS

# Of all the terms in two memories, the share that both must hold.
_ALIKE = 0.6
_FIELDS = {"id", "type", "importance", "date", "paths", "tags", "supersedes"}
_IMPORTANCE_NAMES = {worth: name for name, worth in IMPORTANCE.items()}


@dataclass(frozen=True)
class Merge:
    kept: Stored  # the oldest, whose file and id stay
    absorbed: list[Stored]
    content: str  # what the kept file will hold


def plan(repo: Repo) -> list[Merge]:
    """The merges worth making. Personal and shared memories never meet in one."""
    everything = sorted(catalog.stored(repo), key=lambda one: (one.record.date, os.path.getmtime(one.path)))
    superseded = {alias(name.rpartition("/")[2]) for one in everything for name in one.record.supersedes}
    current = [one for one in everything if superseded.isdisjoint(map(alias, (one.id, os.path.basename(one.path))))]
    merges = []
    for personal in (False, True):
        for group in _alike([one for one in current if one.is_personal == personal and _can_be_rewritten(one)]):
            if content := _merged(group):
                merges.append(Merge(group[0], group[1:], content))
    return merges


def apply(repo: Repo, merges: Sequence[Merge]) -> None:
    """Each merged file is on disk before the others go, so that stopping halfway loses nothing."""
    for one in (one for merge in merges for one in (merge.kept, *merge.absorbed)):
        if os.path.islink(one.path) or decode(read_bytes(one.path, MAX_BYTES)) != one.content:
            raise MemHooksError(f"{one.source} changed meanwhile, so nothing was merged; run this again")
    for merge in merges:
        write_atomic(merge.kept.path, merge.content.encode())
        for one in merge.absorbed:
            os.unlink(one.path)
    catalog.reindex(repo)


def _can_be_rewritten(memory: Stored) -> bool:
    """False where writing the file anew would lose something: a comment, a key or value of its own, private text."""
    fields, body = split_frontmatter(memory.content.strip())
    has_comment = "#" in memory.content.strip().removesuffix(body)
    has_own_value = str(fields.get("importance", "medium")).lower() not in IMPORTANCE
    is_plain = (
        fields.keys() <= _FIELDS and not (has_comment or has_own_value) and scrub(memory.content) == memory.content
    )
    return is_plain and memory.record.type != JOURNAL and not memory.record.status


def _alike(memories: list[Stored]) -> list[list[Stored]]:
    """Groups of two or more, each like the group's first. Only those that share a rare term are compared."""
    vocabularies = [set(terms(memory.record.text)) for memory in memories]
    counts = Counter(term for vocabulary in vocabularies for term in vocabulary)
    groups: dict[int, list[Stored]] = {}
    firsts_by_term: defaultdict[str, list[int]] = defaultdict(list)
    for position, own in enumerate(vocabularies):
        # Two sets that are alike enough must overlap within this many of their rarest terms.
        rarest = sorted(own, key=lambda term: (counts[term], term))[: len(own) - math.ceil(_ALIKE * len(own)) + 1]
        for first in sorted({first for term in rarest for first in firsts_by_term[term]}):
            shared = len(own & vocabularies[first])
            if shared >= _ALIKE * (len(own) + len(vocabularies[first]) - shared):
                groups[first].append(memories[position])
                break
        else:
            groups[position] = [memories[position]]
            for term in rarest:
                firsts_by_term[term].append(position)
    return [group for group in groups.values() if len(group) > 1]


def _merged(group: list[Stored]) -> str:
    """One file for the whole group; empty if that would be too large to read back."""
    records = [memory.record for memory in group]
    texts: dict[str, str] = {}
    for record in records:
        texts.setdefault(" ".join(record.text.split()).rstrip("."), record.text)
    kind, *other_kinds = unique(record.type for record in records if record.type not in ("", "context")) or ["context"]
    # Naming the absorbed ones marks any copy of them that another branch brings back.
    absorbed = [memory.id for memory in group[1:] if memory.id != group[0].id]
    lists = {
        "paths": unique(path for record in records for path in record.paths if path),
        "tags": unique([*(tag for record in records for tag in record.tags), *other_kinds]),
        "supersedes": unique([*(name for record in records for name in record.supersedes), *absorbed]),
    }
    importance = _IMPORTANCE_NAMES[max(record.importance for record in records)]
    text = "\n\n".join(texts.values())
    content = render(
        {"id": records[0].id, "type": kind, "importance": importance, "date": records[-1].date} | lists, text
    )
    read_back = parse_record(content, "")
    is_whole = read_back.text == text and all(getattr(read_back, key) == value for key, value in lists.items())
    return content if is_whole and len(text) <= MAX_CHARACTERS else ""
