"""Merging stored memories that say the same. Every distinct text, path and tag survives."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import yaml

from memhooks.core.errors import MemHooksError
from memhooks.core.files import decode, read_bytes, write_atomic
from memhooks.core.redact import scrub
from memhooks.core.repo import Repo
from memhooks.core.words import terms, unique, words
from memhooks.local.records.folders import JOURNAL
from memhooks.local.records.index import alias
from memhooks.local.records.reader import IMPORTANCE, MAX_BYTES, parse_record
from memhooks.store import catalog, undo
from memhooks.store.catalog import Stored
from memhooks.store.contradiction import Claim, claim_of, may_contradict
from memhooks.store.document import render
from memhooks.store.memories import MAX_CHARACTERS

# Of all the terms in two memories, the share that both must hold.
_ALIKE = 0.6
_MOST_COMPARED = 20
_PARTS = re.compile(r"(?s)(?:\s*--- *\n(.*?)(?<=\n)--- *\n)?(?:[ \t]*\n)*(.*)")
_IMPORTANCE_NAMES = {worth: name for name, worth in IMPORTANCE.items()}


@dataclass(frozen=True)
class Merge:
    kept: Stored  # the oldest, whose file and id stay
    absorbed: list[Stored]
    content: str  # what the kept file will hold


@dataclass(frozen=True)
class Plan:
    merges: list[Merge]
    disputes: list[tuple[Stored, Stored]]  # older and newer: alike, but they may say different things

    def counted(self) -> str:
        return f"{sum(1 + len(merge.absorbed) for merge in self.merges)} memories into {len(self.merges)}"


def plan(repo: Repo) -> Plan:
    """What is worth merging; it changes nothing. Personal and shared memories never meet."""
    everything = sorted(catalog.stored(repo), key=lambda one: (one.record.date, os.path.getmtime(one.path)))
    superseded = {alias(name.rpartition("/")[2]) for one in everything for name in one.record.supersedes}
    current = [one for one in everything if superseded.isdisjoint(map(alias, (one.id, os.path.basename(one.path))))]
    found = Plan([], [])
    for personal in (False, True):
        for group in _alike([one for one in current if one.is_personal == personal and _can_be_rewritten(one)]):
            camps, disputes = _camps(group)
            found.disputes.extend(disputes)
            found.merges.extend(Merge(camp[0], camp[1:], content) for camp in camps if (content := _merged(camp)))
    return found


def apply(repo: Repo, merges: Sequence[Merge]) -> None:
    """The way back is on disk first, and each merged file before the others go, so stopping halfway loses nothing."""
    for one in (one for merge in merges for one in (merge.kept, *merge.absorbed)):
        if os.path.islink(one.path) or decode(read_bytes(one.path, MAX_BYTES)) != one.content:
            raise MemHooksError(f"{one.source} changed meanwhile, so nothing was merged; run this again")
    undo.prepare(repo, [([merge.kept, *merge.absorbed], merge.content) for merge in merges])
    for merge in merges:
        write_atomic(merge.kept.path, merge.content.encode())
        for one in merge.absorbed:
            os.unlink(one.path)
    catalog.reindex(repo)


def _can_be_rewritten(memory: Stored) -> bool:
    """Whether the record holds all that its file does. The reader forgives, and skips what it cannot place."""
    record, (frontmatter, body) = memory.record, _parts(memory)
    is_verbatim = body.strip() == record.text and scrub(memory.content) == memory.content
    # In YAML these start a comment, a tag and an anchor, none of which is part of a value.
    has_remark = "#" in frontmatter or re.search(r"(?<![\w/'\"])[!&]", frontmatter)
    if not is_verbatim or has_remark or "\ufffd" in memory.content or record.type == JOURNAL or record.status:
        return False
    try:
        root = yaml.compose(frontmatter.strip("\n") or "{}", Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return False
    unread = {"id": [record.id], "type": [record.type], "date": [record.date], "paths": record.paths}
    unread |= {"importance": [_IMPORTANCE_NAMES[record.importance]], "tags": record.tags}
    unread |= {"supersedes": record.supersedes}
    # Popped, so that a repeated key finds nothing.
    return isinstance(root, yaml.MappingNode) and all(
        _is_read_as(value, unread.pop(str(key.value).lower(), None)) for key, value in root.value
    )


def _is_read_as(node: yaml.Node, values: list[str] | None) -> bool:
    items = node.value if isinstance(node, yaml.SequenceNode) else [node]
    if values is None or not all(isinstance(item, yaml.ScalarNode) for item in items):
        return False
    return words(" ".join(item.value for item in items)) == words(" ".join(values))


def _parts(memory: Stored) -> tuple[str, str]:
    """The frontmatter, and the text with the indentation of its first line."""
    parts = _PARTS.fullmatch(memory.content.rstrip())
    assert parts
    return parts[1] or "", parts[2]


def _camps(group: list[Stored]) -> tuple[list[list[Stored]], list[tuple[Stored, Stored]]]:
    """Those of a group that all agree with each other, and a pair that does not for each further camp."""
    camps: list[dict[Claim, list[Stored]]] = []
    disputes = []
    for memory in group:
        claim, opponent = claim_of(memory.record.text), None
        for camp in camps[-_MOST_COMPARED:]:
            against = [] if claim in camp else [own for own in camp if may_contradict(own, claim)]
            if not against and (claim in camp or len(camp) < _MOST_COMPARED):
                camp.setdefault(claim, []).append(memory)
                break
            opponent = camp[against[0]][0] if against else opponent
        else:
            camps.append({claim: [memory]})
            disputes += [(opponent, memory)] if opponent else []
    age = {memory.path: position for position, memory in enumerate(group)}
    members = (sorted(chain(*camp.values()), key=lambda memory: age[memory.path]) for camp in camps)
    return [camp for camp in members if len(camp) > 1], disputes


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
    kind, *other_kinds = unique(record.type for record in records if record.type not in ("", "context")) or ["context"]
    # Naming the absorbed ones marks any copy of them that another branch brings back.
    absorbed = [memory.id for memory in group[1:] if memory.id != group[0].id]
    lists = {
        "paths": unique(path for record in records for path in record.paths if path),
        "tags": unique([*(tag for record in records for tag in record.tags), *other_kinds]),
        "supersedes": unique([*(name for record in records for name in record.supersedes), *absorbed]),
    }
    importance = _IMPORTANCE_NAMES[max(record.importance for record in records)]
    text = "\n\n".join(unique(_parts(memory)[1] for memory in group))
    content = render(
        {"id": records[0].id, "type": kind, "importance": importance, "date": records[-1].date} | lists, text
    )
    read_back = parse_record(content, "")
    is_whole = read_back.text == text.strip() and all(getattr(read_back, key) == value for key, value in lists.items())
    return content if is_whole and len(text) <= MAX_CHARACTERS else ""
