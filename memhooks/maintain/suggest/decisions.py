"""Decision records, brought to the code that they govern."""

import os
import re
from collections.abc import Iterator

from memhooks.local.records.index import Records
from memhooks.maintain.suggest.model import MAX_TITLE, Lead, in_quotes
from memhooks.maintain.suggest.past import Past, home_of

_NUMBERING = re.compile(r"(?i)^(?:(?:adr|decision)[ -]*)?\d+[\s.:–—-]+")
_FOLDER = re.compile(r"(?<![\w/:.-])[\w.-]+(?:/[\w.-]+)*/(?![\w.-])|(?<=`)[\w./-]+(?=`)")
_STRENGTH = 4


def leads(past: Past, records: Records) -> Iterator[Lead]:
    for id, paths in records.decisions().items():
        record = records.memory(id)
        title = _NUMBERING.sub("", record.title)
        is_shared = os.path.isfile(past.repo.absolute(record.source))  # a personal one must not reach a hook file
        if record.status or not is_shared or not 0 < len(title) <= MAX_TITLE:
            continue
        named = [*paths, *(name.rstrip("/") for name in _FOLDER.findall(record.text))]
        places = sorted({name for name in named if name and past.work_on(name)}) or _landed_with(past, record.source)
        if places:
            folder = home_of(f"{place}/" if os.path.isdir(past.repo.absolute(place)) else place for place in places)
            question = f"What led to the decision {in_quotes(title)}?"
            yield Lead("decision", [question], "a decision record about this code", places, folder, _STRENGTH, [record])


def _landed_with(past: Past, source: str) -> list[str]:
    """The code of the commit that added a record, unless that brought much else."""
    first = next(reversed(past.history.touching(source, 100)), 0)
    code = past.commits[first].code if first in past.commits else ()
    return sorted(code) if code and home_of(code) else []
