"""Reading a folded output, or a part of it, from the archive."""

import os
import re
import time
from collections.abc import Sequence

from memhooks.core import expiry
from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.fold import archive
from memhooks.queries import lookup
from memhooks.queries.packs import Pack
from memhooks.recall.scene import Scene
from memhooks_adapters.base import Memory

_REF = re.compile(rf"({archive.PREFIX}[0-9a-f]{{10}})(?::(.*))?")
_RANGE = re.compile(r"(?P<by_character>c?)(?P<first>\d{1,9})(?:(?P<dash>-)c?(?P<last>\d{0,9}))?")


def show(scene: Scene, refs: Sequence[str]) -> Pack:
    """`lookup.show`, which here takes outputs' ids too."""
    matches = {ref: _REF.fullmatch(ref.strip()) for ref in refs}
    found = lookup.show(scene, [ref for ref, match in matches.items() if not match])
    memories, warnings = [*found.memories], [*found.warnings]
    for match in filter(None, matches.values()):
        try:
            memories.append(_read(match))
        except MemHooksError as error:
            warnings.append(str(error))
    return Pack("failed" if not memories else "partial" if warnings else "ok", memories, warnings)


def named(ref: str) -> Memory | None:
    """None if it is no output's id. Raises if that output is gone."""
    return _read(match) if (match := _REF.fullmatch(ref.strip())) else None


def is_output(memory: Memory) -> bool:
    return memory.backend == LOCAL and bool(_REF.fullmatch(memory.id))


def _read(match: re.Match[str]) -> Memory:
    """The text for ID, ID:FIRST-LAST or ID:cFIRST-LAST."""
    expiry.tidy_outputs()
    try:
        path = archive.files(match[1])[0]
        text, day = archive.text_of(path), time.strftime("%Y-%m-%d", time.gmtime(os.path.getmtime(path)))
    except (IndexError, FileNotFoundError):
        raise MemHooksError(
            f"{match[1]} is not in the archive, which keeps the newest outputs for {expiry.OUTPUT_DAYS} days"
        ) from None
    part = text if match[2] is None else _part(text, match[2].strip("[…] "))
    return Memory(match[0], part.removesuffix("\n"), backend=LOCAL, date=day, type="output")


def _part(text: str, wanted: str) -> str:
    if not (match := _RANGE.fullmatch(wanted)):
        raise MemHooksError(f"`{wanted}` is no range; write lines as 40-80, 40- or 40, and characters as c200-900")
    units, between, noun = (text, "", "characters") if match["by_character"] else (_lines(text), "\n", "lines")
    first = int(match["first"])
    last = int(match["last"] or (len(units) if match["dash"] else first))
    if not 1 <= first <= min(last, len(units)):
        raise MemHooksError(f"{wanted} is no part of this output, whose {noun} run from 1 to {len(units)}")
    return between.join(units[first - 1 : last]) + between


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")
