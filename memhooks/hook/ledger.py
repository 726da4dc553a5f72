"""What one agent in one conversation has been given, and what it has been doing."""

from __future__ import annotations

import os
import time

from memhooks.core import prompts, state
from memhooks.core.event import Target
from memhooks.core.quoting import without_conversations
from memhooks.core.words import unique

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import Any

    from memhooks.core.event import Event, Span
    from memhooks.core.repo import Repo
    from memhooks.recall.scene import Scene

# A due entry with no path stands for a start that could not inject, or came before the index was ready.
START_IS_DUE = ("",)

_SETTLED = float("inf")
_PROMPTS_KEPT = 5
_FILES_KEPT = 30
_KEYS_KEPT = 5000
_ANCHORS_KEPT = 48
_MAX_DUE = 20
_FILES_AFTER_COMPACTION = 8


class Ledger:
    """Plain data on disk. Read it freely; change it only inside `with ledger:`, which locks, reloads and saves.

    A key stands for anything that happens once: a memory, a request to a backend, a guidance text, a warning.
    A hook first claims the keys that it will work on, so that hooks running side by side share the work.
    """

    def __init__(self, repo: Repo, event: Event, agent: str | None = None) -> None:
        name = state.digest(f"{event.runtime} {event.conversation} {event.agent if agent is None else agent}")
        self._path = repo.state("ledgers", name)
        self._lock_path = repo.state("locks", f"ledger-{name[:2]}")
        self._is_kept = bool(event.conversation)  # with no id, one conversation cannot be told from the next
        self._data: dict[str, Any] = {}
        self.exists = False
        main = Ledger(repo, event, agent="") if event.agent and agent is None else None
        self._main_compacted: float = main._data.get("compacted", 0) if main else 0
        self._load()
        if not self.exists:
            self._data["began"] = main.began if main else (int(time.time()), repo.head() or "")
        if main and event.moment == "subagent" and not event.prompt:
            self.prompts.extend(main.prompts[-1:])  # not told its task, it takes the parent's

    def __enter__(self) -> Ledger:
        from memhooks.core.locks import Lock

        self._lock = Lock(self._lock_path).__enter__()
        self._load()
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        try:
            if not error:
                self.save()
        finally:
            self._lock.__exit__()

    def save(self) -> None:
        """Raises OSError if the disk refuses: a hook that cannot keep its ledger would repeat itself for ever."""
        if self._is_kept and not state.save(self._path, self._data):
            raise OSError(f"cannot write to {os.path.dirname(self._path)}")

    def _load(self) -> None:
        stored = state.load(self._path) if self._is_kept else None
        self.exists = bool(stored)
        self._data = stored or self._data or {"prompts": [], "files": {}, "due": [], "anchors": [], **_fresh()}
        if self._main_compacted > self._data.get("compacted", 0):  # it names no agent, so it may have been this one's
            self._data.update(_fresh(), compacted=self._main_compacted)
        self.prompts: list[str] = self._data["prompts"]  # the last few that had a subject
        self.files: dict[str, bool] = self._data["files"]  # path on disk: whether it was edited; newest last
        self.due: list[tuple[Any, ...]] = self._data["due"]  # targets touched when nothing could be injected
        self.anchors: list[str] = self._data["anchors"]  # those that have had their turn to steer a prompt
        self.waiting: list[dict[str, Any]] = self._data["waiting"]  # cues' best answers that a pack had no room for

    @property
    def spent(self) -> int:
        """Bytes injected since the conversation began or was compacted."""
        return sum(size for _, size, _ in self._data["deliveries"])

    @property
    def compacted(self) -> float:
        """When that last happened; 0 if never."""
        return float(self._data.get("compacted", 0))

    @property
    def began(self) -> tuple[int, str]:
        """When the conversation was first seen, and the commit that was checked out then."""
        began: tuple[int, str] = self._data.get("began", (int(time.time()), ""))
        return began

    def is_open(self, key: str) -> bool:
        return bool(self._data["keys"].get(state.digest(key), 0) < time.time())

    def claim(self, keys: Iterable[str], seconds: float) -> None:
        """A claim lapses, so a hook that is killed loses nothing."""
        self._mark(keys, time.time() + seconds)

    def release(self, keys: Iterable[str]) -> None:
        self._mark(keys, 0)

    def settle(self, keys: Sequence[str], text: str = "") -> None:
        """Close keys for good; `text` is what was delivered for them."""
        self._mark(keys, _SETTLED)
        if text:
            proof = max(without_conversations(text).split("\n")[1:], key=len, default=text)[:120]
            self._data["deliveries"].append((proof, len(text.encode()), [state.digest(key) for key in keys]))

    def _forget_what_is_not_in(self, context: str) -> None:
        """Reopen whatever was delivered but is no longer in the conversation."""
        for delivery in [delivery for delivery in self._data["deliveries"] if delivery[0] not in context]:
            self._data["deliveries"].remove(delivery)
            self._data["lines"].clear()
            for key in delivery[2]:
                self._data["keys"].pop(key, None)

    def earlier_targets(self, event: Event) -> list[Target]:
        """What was touched before a compaction, or while nothing could be injected."""
        if event.moment == "after_compaction":
            return [Target(path) for path in [*self.files][-_FILES_AFTER_COMPACTION:]]
        return [Target(*due) for due in self.due if due != START_IS_DUE and event.can_inject]

    def has_noted(self, scene: Scene, event: Event) -> bool:
        """Whether `note` would change nothing."""
        is_plain = event.moment == "tool" and event.can_inject and not self.due
        return is_plain and all(self.files.get(path) in (True, edited) for path, edited in _touched(scene, event))

    def note(self, scene: Scene, event: Event) -> None:
        """Keep up with what the agent is doing."""
        if event.moment == "after_compaction":  # nothing that was given is there any more, but the work goes on
            self._data.update(_fresh(), compacted=time.time())
            self.waiting = self._data["waiting"]
        if event.context is not None:
            self._forget_what_is_not_in(event.context)
        if event.prompt and prompts.has_subject(prompt := prompts.cleaned(event.prompt)):
            self.prompts[:] = [*(earlier for earlier in self.prompts if earlier != prompt), prompt][-_PROMPTS_KEPT:]
        for path, edited in _touched(scene, event):
            self.files[path] = self.files.pop(path, False) or edited
        for oldest in [*self.files][:-_FILES_KEPT]:
            del self.files[oldest]
        if not event.can_inject:
            own = [target for target in event.targets if scene.repo.relative(target.path) in scene.paths]
            due = [START_IS_DUE] if event.moment == "start" else [(t.path, t.spans, t.action) for t in own]
            self.due[:] = [*(entry for entry in self.due if entry not in due), *due][-_MAX_DUE:]

    def note_anchors(self, anchors: Sequence[str]) -> None:
        self.anchors[:] = unique([*anchors, *self.anchors])[:_ANCHORS_KEPT]

    def new_lines(self, key: str, spans: Sequence[Span]) -> list[Span]:
        """The spans whose middle lies in no span of like size that was served under this key."""
        served = self._data["lines"].get(state.digest(key), ())
        return [
            (start, end)
            for start, end in spans
            if not any(low <= (start + end) // 2 <= high and high - low <= 3 * (end - start) for low, high in served)
        ]

    def note_lines(self, key: str, spans: Sequence[Span]) -> None:
        self._data["lines"].setdefault(state.digest(key), []).extend(spans)

    def _mark(self, keys: Iterable[str], until: float) -> None:
        marks = self._data["keys"]
        marks.update((state.digest(key), until) for key in keys)
        for oldest in [*marks][:-_KEYS_KEPT]:
            del marks[oldest]


def _touched(scene: Scene, event: Event) -> list[tuple[str, bool]]:
    """The files that the event read, named or edited in this repository."""
    if event.failed:
        return []
    worked_on = [target for target in event.targets if target.action != "search" and os.path.isfile(target.path)]
    return [(target.path, target.action == "edit") for target in worked_on if scene.repo.relative(target.path)]


def _fresh() -> dict[str, Any]:
    return {"keys": {}, "lines": {}, "deliveries": [], "waiting": []}
