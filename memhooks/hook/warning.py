"""The warning that an edit is due. What has been done to a file is read from the file, against HEAD."""

from __future__ import annotations

import _thread
import os
import time

from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes
from memhooks.hook.ledger import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Sequence

    from memhooks.core.event import Event, Span, Target
    from memhooks.core.repo import Repo
    from memhooks.guard.dossier import Dossier
    from memhooks.guard.hunks import Hunk
    from memhooks.guard.repeats import Comparison, Repeat
    from memhooks.recall.scene import Scene

_MOST_WARNINGS = 2
_MOST_PREPARED = 2
_MAX_FILE_BYTES = 2 << 20
# Recall gets the rest of a hook's time.
_SHARE_OF_TIME = 0.7
# While git has one of these, the work tree holds changes that the user asked git for.
_UNDER_WAY = ("REVERT_HEAD", "MERGE_HEAD", "rebase-merge", "rebase-apply")
_ADVICE = "Check that this reason no longer holds. If it does, change course; if you go on, tell the user."
_REFUSAL = "This edit was not made. If that reason no longer holds, send the same edit again, and it will go through."


class Reply:
    """A hook's one reply. A warning waits in it for the pack, and counts as given only once it has gone out."""

    def __init__(self, repo: Repo, event: Event, deliver: Callable[[str], None]) -> None:
        self._repo, self._event, self._deliver = repo, event, deliver
        self.warning = ""
        self._ids: list[str] = []
        self._sent = _thread.allocate_lock()  # when time is up, another thread finishes the reply

    def add_warning(self, scenes: Sequence[Scene], ledger: Ledger, deadline: float, claim_seconds: float) -> None:
        event = self._event
        targets = [*(() if event.failed else event.targets), *ledger.earlier_targets(event)]
        deadline -= (deadline - time.monotonic()) * (1 - _SHARE_OF_TIME)
        repeats = []
        for scene in scenes:
            if event.can_inject and _is_on(scene) and (places := _edited(scene.repo, targets)):
                repeats += _repeats(scene, places, event, ledger, deadline, {})
        repeats = _claimed(repeats, ledger, claim_seconds)
        self.warning, self._ids = _worded(repeats, _ADVICE), [repeat.id for repeat in repeats]

    def send(self, pack: str) -> None:
        """Under one header with the warning. After `finish` this never returns, so the pack does not count as given."""
        self._sent.acquire()
        self._deliver(
            self.warning + "\n" + pack.removeprefix(self.warning.partition("\n")[0]) if self.warning else pack
        )

    def finish(self) -> None:
        """Send the warning alone if no pack has come."""
        if self.warning:
            if self._sent.acquire(blocking=False):
                self._deliver(self.warning)
            with Ledger(self._repo, self._event) as ledger:
                ledger.settle([*map(_key, self._ids)])
            _count(self._repo, self._event, self._ids)


def refusal_for(scenes: Sequence[Scene], event: Event, texts: dict[str, str], ledger: Ledger, deadline: float) -> str:
    """The warning for an edit that would leave these `texts`, where the user has set `stop`. It counts as given."""
    repeats = []
    for scene in scenes:
        if _is_on(scene) and scene.settings.values.get("guard") == "stop":
            named = {scene.repo.relative(file): text for file, text in texts.items()}
            proposed = {path: text.encode("utf-8", "replace") for path, text in named.items() if path}
            places = {path: spans for path, text in proposed.items() if (spans := _changed(scene.repo, path, text))}
            repeats += _repeats(scene, places, event, ledger, deadline, proposed)
    if repeats := _claimed(repeats, ledger, float("inf")):
        _count(scenes[-1].repo, event, [repeat.id for repeat in repeats])
    return _worded(repeats, _REFUSAL)


def _changed(repo: Repo, path: str, text: bytes) -> Sequence[Span]:
    from memhooks.guard.hunks import hunks_between

    return [hunk.span() for hunk in hunks_between(_on_disk(repo, path) or b"", text)]


def _on_disk(repo: Repo, path: str) -> bytes | None:
    """Empty if the file is gone, and None if it cannot be read."""
    try:
        return read_bytes(repo.absolute(path), _MAX_FILE_BYTES)
    except FileNotFoundError:
        return b""
    except (OSError, MemHooksError):
        return None


def _claimed(repeats: list[Repeat], ledger: Ledger, seconds: float) -> list[Repeat]:
    """Of hooks that run side by side, one warns."""
    if repeats:
        with ledger:
            repeats = [repeat for repeat in repeats if ledger.is_open(_key(repeat.id))]
            ledger.claim([_key(repeat.id) for repeat in repeats], seconds)
    return repeats


def _worded(repeats: list[Repeat], advice: str) -> str:
    """Those beyond the first few are only counted, so that no edit is refused twice."""
    if not repeats:
        return ""
    from memhooks.guard.wording import warning
    from memhooks.recall.render import HEADER

    more = [f"`memhooks check` lists {len(rest)} more."] if (rest := repeats[_MOST_WARNINGS:]) else []
    return "\n".join([HEADER, *map(warning, repeats[:_MOST_WARNINGS]), *more, advice])


def _count(repo: Repo, event: Event, ids: list[str]) -> None:
    from memhooks.hook.tally import note_warnings

    note_warnings(repo, event, ids[:_MOST_WARNINGS])


def unquoted(warning: str) -> str:
    """What the log keeps of it, which is none of the user's words."""
    return "\n".join(line for line in warning.split("\n") if line.startswith("Warning"))


def prepare_for_edits(scenes: Sequence[Scene], event: Event) -> None:
    """A file that was read may be edited next."""
    read = [target.path for target in event.targets if target.action == "read"][:_MOST_PREPARED]
    for scene in scenes:
        for file in read if _is_on(scene) else ():
            if os.path.isfile(file) and (path := scene.repo.relative(file)):
                from memhooks.guard import dossier

                dossier.prepare(scene.repo, path)


def prepare_job(repo: Repo, path: str) -> None:
    """Ask git now all that the file's first edit would have to."""
    from memhooks.guard.past import dossier_job
    from memhooks.guard.repeats import Comparison
    from memhooks.maintain.eligibility import eligible

    dossier_job(repo, path)
    if head := repo.head():
        comparison = Comparison(repo, head, lambda path, known: [])
        _follow_renames(comparison, head, [path], {}, has_removed=False)
        if old := comparison.renames.get(path):
            dossier_job(repo, old)
    eligible(repo, [path])


def _is_on(scene: Scene) -> bool:
    return scene.settings.values.get("guard") != "off" and bool(scene.repo.git_dir)


def _edited(repo: Repo, targets: Sequence[Target]) -> dict[str, Sequence[Span]]:
    edits = (target for target in targets if target.action in ("edit", "delete"))
    return {path: target.spans for target in edits if (path := repo.relative(target.path))}


def _repeats(
    scene: Scene,
    places: dict[str, Sequence[Span]],
    event: Event,
    ledger: Ledger,
    deadline: float,
    proposed: dict[str, bytes],
) -> list[Repeat]:
    from memhooks.guard.repeats import Comparison
    from memhooks.local.records.folders import has_conversations

    repo = scene.repo

    def hunks_of(path: str, known: Dossier) -> list[Hunk]:
        from memhooks.guard.hunks import hunks_between

        text = proposed[path] if path in proposed else _on_disk(repo, path)
        return [] if text is None else hunks_between(known.text, text)

    def is_due(id: str) -> bool:
        return ledger.is_open(_key(id)) and not scene.mutes().has(id)

    head = repo.head()
    if not head or any(os.path.exists(f"{repo.git_dir}/{name}") for name in _UNDER_WAY):
        return []
    comparison = Comparison(repo, head, hunks_of, deadline)
    has_removed = any(target.action == "delete" or target.moved_from for target in event.targets)
    _follow_renames(comparison, head, places, proposed, has_removed)
    # Removing the old name completes a rename, so all of the new file is judged in its place.
    heirs = {path: () for path, old in comparison.renames.items() if old in places}
    places = {path: spans for path, spans in places.items() if path not in comparison.renames.values()} | heirs
    found = comparison.repeats(places, is_due)
    # What the conversation has committed itself, it may take back.
    found = [repeat for repeat in found if not comparison.past.is_since(repeat.id, *ledger.began)]
    if not has_conversations(repo):
        return found
    from memhooks.guard.rejections import rejected_again

    rejected = {one.id: one for one in rejected_again(comparison, places, event.conversation, unasked=True)}
    return [*(repeat for repeat in rejected.values() if is_due(repeat.id)), *found]


def _follow_renames(
    comparison: Comparison, head: str, paths: Collection[str], proposed: dict[str, bytes], has_removed: bool
) -> None:
    from memhooks.guard.renames import Renames

    repo = comparison.repo
    renames = Renames(repo, head, proposed)
    if has_removed:
        renames.reconsider()
    new = [
        path for path in paths if not renames.has_seen(path) and (known := comparison.dossier(path)) and not known.text
    ]
    if texts := {path: text for path in new if (text := proposed.get(path) or _on_disk(repo, path))}:
        renames.look_for(comparison.past, texts)
    missing = {path for path in paths if not os.path.lexists(repo.absolute(path))}
    missing -= {*proposed, *renames.standing().values()}
    if gone := {path: known.text for path in missing if (known := comparison.dossier(path)) and known.text}:
        renames.follow(comparison.past, gone, lambda path: _on_disk(repo, path))
    comparison.renames = renames.standing()


def _key(id: str) -> str:
    return f"warned {id}"
