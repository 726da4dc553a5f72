"""What is due at one moment of a conversation: all that its ledger has not settled. An idle hook ends here."""

from __future__ import annotations

import time

from memhooks.core import prompts, state
from memhooks.core.config import LOCAL
from memhooks.core.questions import Answer, Candidate, Question, is_excerpt
from memhooks.core.quoting import BYTES_PER_TOKEN, cut, size
from memhooks.hook.ledger import START_IS_DUE
from memhooks.recall import briefing, reserve
from memhooks.store import usage
from memhooks_adapters.base import Memory, Request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.event import Event, Span
    from memhooks.hook.ledger import Ledger
    from memhooks.recall.plan import Occasion
    from memhooks.recall.scene import Scene
    from memhooks.recall.select import Selection

# Reads stop at the first share of the conversation's cap, so that prompts and edits are still served late in the day.
# Those stop at the second. The rest is the reserve, and the guard's warnings do not count at all.
_SHARE_FOR_READS, _SHARE_FOR_OTHERS = 0.7, 0.8
_SMALLEST_REPLY = 600
_LEAST_RESERVE = 1200  # a fifth of a small cap would not hold one reply beside the notices
_FILES_IN_MIND = 8
# The most memories in one reply, and the most bytes for them after a tool call.
_MEMORIES = {"start": 5, "read": 3, "edit": 3, "prompt": 10}
_BYTES_AFTER_TOOL = 2400
_MAX_WAITING = 10
_FOR_LOCAL_ALONE = ("standing", "failure")
_PREAMBLE_KEY = "preamble"
# Each is said once, since silence would read as "found nothing".
_SPENT = (
    "Note: out of budget for this conversation. From here on only corrections, warnings and critical memories come; "
    "`memhooks recall` brings the rest."
)
_ALL_SPENT = (
    "Note: out of budget, and out of the reserve too. Only warnings still come; `memhooks recall` still answers."
)
_INDEXING = "Note: this clone is still being indexed, so memories may be missing for now."
_ROOM_FOR_NOTICE = 250


class Due:
    """The questions, statements and warnings that are open, by the keys that stand for them in the ledger.

    Only `claim` and `settle` change the ledger.
    """

    def __init__(self, scene: Scene, event: Event, ledger: Ledger) -> None:
        self._scene, self._event, self._ledger = scene, event, ledger
        self.occasion = _occasion_of(event)
        self.most = _MEMORIES[self.occasion]
        self.with_recent = START_IS_DUE in ledger.due
        self.calls: dict[str, tuple[str, Question]] = {}
        self._statements: dict[str, str] = {}
        self._warnings: list[str] = []
        self._told: list[str] = []
        self._notices: list[str] = []
        self._cap = int(scene.settings.conversation_tokens * BYTES_PER_TOKEN)
        self._share = _SHARE_FOR_READS if self.occasion == "read" else _SHARE_FOR_OTHERS
        self._is_on_reserve = self._left_of(self._share) < _SMALLEST_REPLY
        scene.task = ledger.prompts[-1] if ledger.prompts else ""
        scene.failure = event.failure if event.failure and _has_conversations(scene) else ""
        self.paths = self._new_lines() if event.moment == "tool" else scene.named_paths()
        prompt = prompts.cleaned(event.prompt) if event.prompt else scene.task
        if self.occasion == "prompt" and (self.paths or not (event.prompt and prompts.is_small_talk(prompt))):
            in_mind = [path for path in map(scene.repo.relative, [*ledger.files][-_FILES_IN_MIND:]) if path]
            scene.take_up(
                prompt, in_mind, lambda path: path in ledger.anchors or scene.repo.absolute(path) in ledger.files
            )

    def keep_open(self, questions: Sequence[Question]) -> None:
        """Of these and of what the hook files say, keep what the ledger has not settled."""
        scene, is_open = self._scene, self._ledger.is_open
        if self._cap < _SMALLEST_REPLY:
            return
        is_all_spent = self._left_of(1) < _SMALLEST_REPLY
        if questions and self._left_of(_SHARE_FOR_OTHERS) < _SMALLEST_REPLY:
            self._notices = [*filter(is_open, [_ALL_SPENT if is_all_spent else _SPENT])]
        if is_all_spent:
            return
        if self._is_on_reserve:
            questions = reserve.narrowed(questions, self.occasion)
        for request in (question.request for question in questions):
            request.conversation = self._event.conversation
            # A subagent saw none of the conversation.
            request.forgotten = time.time() if self._event.agent else self._ledger.compacted
        calls = (
            (backend, question)
            for question in questions
            for backend in scene.settings.backends
            if backend == LOCAL or not (self._is_on_reserve or question.request.kind in _FOR_LOCAL_ALONE)
        )
        self.calls = {key: call for call in calls if is_open(key := self._key_of(*call))}
        if self._is_on_reserve:
            return
        if self.occasion != "start":
            self._statements = {text: source for source, text in briefing.statements(scene) if is_open(text)}
        self._warnings = [*filter(is_open, scene.warnings())]

    def keys(self) -> list[str]:
        return [*self.calls, *self._statements, *self._warnings, *self._notices]

    def claim(self, seconds: float) -> None:
        """Hooks that run side by side then leave this work to us."""
        scene, ledger = self._scene, self._ledger
        ledger.due[:] = [d for d in ledger.due if d != START_IS_DUE and scene.repo.relative(d[0]) not in scene.paths]
        ledger.note_anchors(scene.anchors)
        ledger.claim(self.keys(), seconds)

    def is_new(self, candidate: Candidate) -> bool:
        return self._ledger.is_open(candidate.key) and self._ledger.is_open(_key_as_shown(candidate))

    def waiting(self) -> Answer:
        """The cues' best answers that earlier packs had no room for, under the excludes of this moment."""
        exclude = [item.text for route in self._scene.routes.values() for item in route.exclude]
        request = Request(kind="page", exclude=exclude, paths=self._scene.paths if self._event.moment == "tool" else {})
        candidates = [Candidate(Memory(**fields)) for fields in self._ledger.waiting if not self._is_on_reserve]
        return self._scene.mutes().left_of([Answer(LOCAL, Question(request, "", "", _MAX_WAITING), candidates)])[0]

    def frame(self, answers: Sequence[Answer], selection: Selection) -> tuple[list[str], list[str], int]:
        """What comes before the memories, the notes after them, and the room for it all."""
        from memhooks.recall import render

        is_open = self._ledger.is_open
        unlisted = [answer for answer in answers if is_open(f"listed {answer.question.key}")]
        statements = [(source, text) for text, source in self._statements.items()]
        told = briefing.compose(statements, unlisted, selection.answered)
        opening = [cut(told, max(self._left_of(self._share) - _SMALLEST_REPLY // 2, _SMALLEST_REPLY // 2))]
        if self._event.moment == "after_compaction":
            from memhooks.hook.handoff import handoff

            opening.insert(0, handoff(self._scene, self._ledger))
        failures = {f"could not ask {answer.backend}": answer.error for answer in answers if answer.error}
        failures = {key: cause for key, cause in failures.items() if is_open(key)}
        listed = [f"listed {answer.question.key}" for answer in unlisted if answer.question.cue_source]
        if any(answer.is_indexing for answer in answers) and is_open(_INDEXING):
            self._notices.append(_INDEXING)
        opening += self._notices
        self._told = [*self._statements, *listed, *self._warnings, *failures, *self._notices, _PREAMBLE_KEY]
        notes = [*self._warnings, *(f"{key}: {cause}" for key, cause in failures.items())]
        room = render.MAX_BYTES
        if self._event.moment == "tool":
            room = min(_BYTES_AFTER_TOOL + size("".join(opening)) + render.room_for_excerpts(selection.chosen), room)
        header = f"{render.HEADER}\n{render.PREAMBLE}" if is_open(_PREAMBLE_KEY) else render.HEADER
        allowed = self._left_of(1)
        if not self._is_on_reserve:
            reserved = (one.memory for one in selection.chosen if reserve.precedence(one))
            allowed = min(self._left_of(self._share) + sum(size(memory.text) for memory in reserved), allowed)
        return [header, *opening], notes, min(room, allowed)

    def bytes_left(self) -> int:
        return self._cap - self._ledger.spent

    def settle(self, answers: Sequence[Answer], selection: Selection, text: str, count: int) -> None:
        """Record that `text` was delivered with the first `count` memories. What was not ready is opened again."""
        ledger, done = self._ledger, []
        for answer in answers:
            key = self._key_of(answer.backend, answer.question)
            if answer.delay:
                ledger.release([key])
                if answer.question.request.kind == "recent":
                    ledger.due.append(START_IS_DUE)
            elif not answer.error:  # a failed one keeps its claim, which holds off the next try for a moment
                done.append(key)
        if self._event.moment == "tool" and not (self._is_on_reserve or any(answer.delay for answer in answers)):
            for path, spans in self.paths.items():
                ledger.note_lines(f"{path} {self._scene.task}", spans)
        unshown = [one for one in (*selection.chosen[count:], *selection.left_over) if not is_excerpt(one.memory)]
        if not self._is_on_reserve:
            ledger.waiting[:] = [candidate.memory.fields() for candidate in unshown if candidate.leads][:_MAX_WAITING]
        ledger.settle([*done, *map(_key_as_shown, selection.chosen[:count]), *(self._told if text else ())], text)
        if text:
            self._note_usage(answers, selection.chosen[:count])

    def _left_of(self, share: float) -> int:
        """Bytes up to that share of the cap. There is always room left to say that it is spent."""
        most = min(int(self._cap * share), self._cap - _ROOM_FOR_NOTICE)
        if share < 1:
            most = min(most, max(self._cap - _LEAST_RESERVE, _SMALLEST_REPLY))
        return most - self._ledger.spent

    def _note_usage(self, answers: Sequence[Answer], shown: Sequence[Candidate]) -> None:
        conversation = state.digest(self._event.conversation)
        rules = {one.id for answer in answers if answer.question.request.kind == "standing" for one in answer.memories}
        entries = [
            usage.entry_for(
                usage.BINDS if reserve.precedence(one) or one.memory.id in rules else usage.CAME,
                one.memory,
                conversation,
            )
            for one in shown
        ]
        if _SPENT in self._notices or _ALL_SPENT in self._notices:
            entries.append(usage.Entry(usage.RAN_OUT, conversation))
        usage.note(self._scene.repo, entries)

    def _key_of(self, backend: str, question: Question) -> str:
        return f"{backend} {self._scene.repo.common_dir} {question.key}"

    def _new_lines(self) -> dict[str, list[Span]]:
        """A directory that is merely searched brings its cues, but its history is too wide to be relevant."""
        paths = {}
        for path, spans in self._scene.files().items():
            if not spans or (spans := self._ledger.new_lines(f"{path} {self._scene.task}", spans)):
                paths[path] = spans
        return paths


def _occasion_of(event: Event) -> Occasion:
    if event.moment == "tool":
        return "edit" if any(target.action == "edit" for target in event.targets) else "read"
    return "start" if event.moment == "start" else "prompt"


def _has_conversations(scene: Scene) -> bool:
    from memhooks.local.conversations.index import Place

    return bool(Place(scene.repo).stamps())


def _key_as_shown(candidate: Candidate) -> str:
    """A memory of which only the start was shown may come once more, whole, when it is relevant."""
    from memhooks.recall.render import is_whole_in_brief

    if is_excerpt(candidate.memory):  # its text grows while its conversation goes on
        return f"excerpt {candidate.memory.id} {candidate.is_brief}"
    return f"brief {candidate.key}" if candidate.is_brief and not is_whole_in_brief(candidate.memory) else candidate.key
