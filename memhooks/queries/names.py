"""From any id that we print to the memory that it stands for."""

import re
from urllib.parse import unquote

from memhooks.core.config import LOCAL
from memhooks.core.errors import MemHooksError
from memhooks.core.questions import SUMMARY_TYPES
from memhooks.core.quoting import token
from memhooks.local.records.reader import TYPES
from memhooks.queries import lookup
from memhooks.recall.scene import Scene
from memhooks.store import usage
from memhooks_adapters.base import Memory

_KINDS = {"commit", "conversation", "review", "memory", "page", *TYPES, *SUMMARY_TYPES}
_CITATION = re.compile(r"^\d+\. (.+?), ", re.MULTILINE)
_WARNING = re.compile(r"^Warning: \S+ .*?\b((?:commit|conversation) [^\s:]+)", re.MULTILINE)


def cited_in(pack: str) -> list[str]:
    """How a pack and its warnings name their memories. Quoted lines begin with `>`, so they can pose as neither."""
    return [*dict.fromkeys(_WARNING.findall(pack) + _CITATION.findall(pack))]


def as_typed(scene: Scene, cited: str) -> str:
    """A citation's `commit ID` or `SERVER ID`, as `show` takes it."""
    cited = cited.strip().removesuffix(",")
    first, _, rest = cited.partition(" ")
    if rest and first in scene.settings.backends:
        return f"{first}:{rest}"
    return rest if rest and first in _KINDS else cited


def identify(scene: Scene, ref: str) -> tuple[usage.Entry, Memory | None]:
    """The memory itself is None where only its id is known: a server may be down, or have no look-up by id."""
    causes = []
    for spelling in dict.fromkeys([ref, unquote(ref)]):
        try:
            memory = lookup.one(scene, spelling)
            return usage.entry_for("", memory), memory
        except MemHooksError as error:
            causes.append(error)
    for entry in reversed(usage.entries(scene.repo)):
        if entry.id and ref in (entry.ref, entry.id, token(entry.id), f"{entry.backend}:{token(entry.id)}"):
            return entry, None
    backend, _, id = ref.partition(":")
    if id and backend != LOCAL and backend in scene.settings.backends:
        return usage.Entry("", "", backend, id, ref), None
    raise causes[0]
