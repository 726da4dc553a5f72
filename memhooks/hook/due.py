"""What is due at one moment of a conversation, given what its ledger has settled. An idle hook ends here."""

from __future__ import annotations

from memhooks.core import prompts
from memhooks.core.quoting import BYTES_PER_TOKEN
from memhooks.core.words import unique
from memhooks.recall import briefing, plan
from memhooks.recall.scene import MAX_ANCHORS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Event, Span
    from memhooks.hook.ledger import Ledger
    from memhooks.recall.plan import Question
    from memhooks.recall.scene import Scene

# A due entry with no path stands for a start that could not inject, or came before the index was ready.
START_IS_DUE = ("",)

# Reads stop at this share of the conversation's cap, so that prompts and edits are still served late in the day.
_SHARE_FOR_READS = 0.7
_SMALLEST_REPLY = 600
_FILES_IN_MIND = 8
# How far down a ranking a moment looks. An edit looks past its pack, since the read before it took the best.
_DEPTH_OF_READ, _DEPTH_OF_EDIT, _DEPTH_OF_PROMPT = 3, 8, 10


class Agenda:
    """The requests, statements and warnings that are still open, with the keys that stand for them."""

    def __init__(self, scene: Scene, event: Event, ledger: Ledger) -> None:
        self.scene = scene
        self.prompt = ledger.prompts[-1] if ledger.prompts else ""
        self.lines: dict[str, list[Span]] = {}
        is_read = event.moment == "tool" and all(target.action != "edit" for target in event.targets)
        self.cap = int(scene.settings.conversation_tokens * BYTES_PER_TOKEN * (_SHARE_FOR_READS if is_read else 1))
        self.calls: dict[str, tuple[str, Question]] = {}
        self.statements: dict[str, tuple[str, str]] = {}
        self.warnings: list[str] = []
        if self.cap - ledger.spent < _SMALLEST_REPLY:
            return
        asked = plan.about_recent(scene) if event.moment == "start" or START_IS_DUE in ledger.due else []
        if event.moment == "tool":
            asked += self._about_files(ledger, _DEPTH_OF_READ if is_read else _DEPTH_OF_EDIT)
        elif event.moment != "start":
            asked += self._about_prompt(event, ledger)
        if event.moment != "start":
            asked += plan.from_routes(scene, self.prompt)
            self.statements = {text: (source, text) for source, text in briefing.statements(scene)}
        for question in asked:
            for backend in scene.settings.backends:
                self.calls[self.key_of(backend, question)] = (backend, question)
        self.warnings = scene.warnings()
        self._drop_closed(ledger)

    def _drop_closed(self, ledger: Ledger) -> None:
        self.calls = {key: call for key, call in self.calls.items() if ledger.is_open(key)}
        self.statements = {key: entry for key, entry in self.statements.items() if ledger.is_open(key)}
        self.warnings = [warning for warning in self.warnings if ledger.is_open(warning)]

    def keys(self) -> list[str]:
        return [*self.calls, *self.statements, *self.warnings]

    def key_of(self, backend: str, question: Question) -> str:
        return f"{backend} {self.scene.repo.common_dir} {question.key}"

    def _about_files(self, ledger: Ledger, depth: int) -> list[Question]:
        """A directory that is merely searched brings its cues, but its history is too wide to be relevant."""
        paths = {}
        for path, spans in self.scene.files().items():
            key = f"{path} {self.prompt}"
            if not spans or (spans := ledger.new_lines(key, spans)):
                paths[path] = self.lines[key] = spans
        return plan.about_task(self.scene, self.prompt, paths, (), depth) if paths else []

    def _about_prompt(self, event: Event, ledger: Ledger) -> list[Question]:
        scene = self.scene
        prompt = prompts.cleaned(event.prompt) if event.prompt else self.prompt
        paths = {path: spans for path, spans in scene.paths.items() if path}
        if not paths and event.prompt and prompts.is_small_talk(prompt):
            return []
        anchors = scene.anchors()
        in_mind = [path for path in map(scene.repo.relative, [*ledger.files][-_FILES_IN_MIND:]) if path]
        unseen = [a for a in anchors if a not in ledger.anchors and scene.repo.absolute(a) not in ledger.files]
        ledger.anchors[:] = unique([*anchors, *ledger.anchors])[: 4 * MAX_ANCHORS]
        has_subject = prompts.has_subject(prompt)
        # What the hook files of the work in hand exclude holds for the prompt too.
        for path in [*anchors, *in_mind] if has_subject else unseen:
            scene.add_route(path)
        asked = []
        if paths or has_subject:
            asked += plan.about_task(scene, self.prompt, paths, anchors, _DEPTH_OF_PROMPT)
        if prompts.carries_on(prompt):  # recalls the work in hand, unless this conversation has been over it
            asked += plan.about_task(scene, "", {}, unseen, _DEPTH_OF_PROMPT)
        return asked
