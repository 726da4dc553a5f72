"""Muting a memory, and undoing that, by any id that we print."""

from contextlib import suppress
from datetime import date

from memhooks.core.errors import MemHooksError
from memhooks.queries import names
from memhooks.recall import mutes
from memhooks.recall.scene import Scene
from memhooks.store import usage
from memhooks_adapters.base import Memory


def mute(scene: Scene, cited: str) -> tuple[usage.Entry, Memory | None]:
    """What was muted, as `names.identify` gives it."""
    entry, memory = names.identify(scene, names.as_typed(scene, cited))
    mutes.add(scene.repo, {"backend": entry.backend, "id": entry.id, "ref": entry.ref, "date": str(date.today())})
    return entry, memory


def unmute(scene: Scene, cited: str) -> str:
    """Returns the id under which it was listed."""
    ref = names.as_typed(scene, cited)
    muted = mutes.Mutes(scene.repo)
    # The list comes first, since the memory may be gone by now.
    if not any(ref in (mute["ref"], mute["id"]) for mute in muted.entries):
        with suppress(MemHooksError):
            ref = names.identify(scene, ref)[0].ref
    if not (dropped := mutes.drop(scene.repo, lambda mute: ref in (mute["ref"], mute["id"]))):
        cause = "is muted with its whole conversation" if muted.has(ref) else "is not muted"
        raise MemHooksError("; ".join(muted.faults) or f"{ref} {cause}; `memhooks mute` lists the mutes")
    return dropped[0]["ref"]
