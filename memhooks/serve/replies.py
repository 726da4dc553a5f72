"""What the MCP tools hand to a model: quoted and bounded, as a pack is."""

from collections.abc import Sequence

from memhooks.core.quoting import CUT, inline, note, quote, share_out, size
from memhooks.queries import listing
from memhooks.queries.packs import Pack
from memhooks.recall.render import MAX_BYTES, PREAMBLE
from memhooks.store.consolidation import Plan

_MAX_NOTES = 3
_ROOM = MAX_BYTES - 1300  # what the preamble and the notes leave
_CONTINUATION_BYTES = 80


def index(found: Pack, entries: Sequence[str], way_on: str = "narrow the search") -> str:
    """As many whole entries as fit."""
    quoted: list[str] = []
    room = _ROOM
    for entry in map(quote, entries):
        if (room := room - size(entry) - 1) < 0:
            break
        quoted.append(entry)
    notes = [f"{len(entries) - len(quoted)} more did not fit; {way_on}."] * (len(quoted) < len(entries))
    return with_notes("\n".join([PREAMBLE, *quoted]) if quoted else "Nothing found.", [*notes, *found.warnings])


def full_texts(found: Pack, offset: int) -> str:
    """Each text from the character `offset` on. Long ones share the room evenly, and say where to go on."""
    headings = [listing.heading(memory) for memory in found.memories]
    texts = [memory.text[offset:] for memory in found.memories]
    room = _ROOM - sum(size(heading) + _CONTINUATION_BYTES for heading in headings)
    cap = share_out([size(quote(text)) for text in texts], room)
    parts = [PREAMBLE]
    for heading, text in zip(headings, texts, strict=True):
        kept = text[: max(cap, 0)]
        while kept and size(quote(kept)) > cap:
            kept = kept[: len(kept) * 9 // 10]
        rest = "" if kept == text else f"{CUT}\nFor the rest, get this id with offset={offset + len(kept)}."
        parts.append(f"{heading}\n{quote(kept)}{rest}")
    return with_notes("\n\n".join(parts), found.warnings)


def consolidation(plan: Plan, outcome: str) -> str:
    """Each group under what becomes of it, with the start of every text."""
    groups = [(f"Merge into {merge.kept.source}:", [merge.kept, *merge.absorbed]) for merge in plan.merges]
    groups += [("May contradict each other, so not merged:", [*pair]) for pair in plan.disputes]
    entries = [
        "\n  ".join([inline(heading), *(inline(f"{one.id}: {one.record.text}", 300) for one in members)])
        for heading, members in groups
    ]
    way_on = "`memhooks consolidate --dry-run` shows what is left to merge"
    return f"{index(Pack('ok', [], []), entries, way_on)}\n{outcome}" if entries else outcome


def with_notes(text: str, notes: Sequence[str]) -> str:
    return "\n".join([text, *map(note, notes[:_MAX_NOTES])])
