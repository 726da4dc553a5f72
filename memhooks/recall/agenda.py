"""What is due at one moment of a conversation, given what its ledger has settled. An idle hook ends here."""

from __future__ import annotations

from memhooks.core.event import Target
from memhooks.core.words import unique
from memhooks.recall import briefing, prompts, questions
from memhooks.recall.quoting import BYTES_PER_TOKEN
from memhooks.recall.scene import MAX_ANCHORS, Scene

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Event, Span
    from memhooks.recall.ledger import Ledger
    from memhooks.recall.questions import Question

# A due entry with no path stands for a start that could not inject.
START_IS_DUE = ("",)

# Reads stop at this share of the conversation's cap, so that prompts and edits are still served late in the day.
_SHARE_FOR_READS = 0.7
_SMALLEST_REPLY = 600
_FILES_AFTER_COMPACTION = 8
# How far down a ranking a moment looks. Deeper than a pack, since the best may have been given already.
_DEPTH_OF_READ, _DEPTH_OF_EDIT, _DEPTH_OF_PROMPT = 5, 8, 10


class Agenda:
    """The requests, statements and warnings that are still open, with the keys that stand for them."""

    def __init__(self, scene: Scene, event: Event, ledger: Ledger) -> None:
        self.scene = scene = _with_earlier_targets(scene, event, ledger)
        self.prompt = ledger.prompts[-1] if ledger.prompts else ""
        self.lines: dict[str, list[Span]] = {}
        is_read = event.moment == "tool" and all(target.action != "edit" for target in event.targets)
        self.cap = int(scene.settings.conversation_tokens * BYTES_PER_TOKEN * (_SHARE_FOR_READS if is_read else 1))
        self.calls: dict[str, tuple[str, Question]] = {}
        self.statements: dict[str, tuple[str, str]] = {}
        self.warnings: list[str] = []
        if self.cap - ledger.spent < _SMALLEST_REPLY:
            return
        asked = questions.about_recent(scene) if event.moment == "start" or START_IS_DUE in ledger.due else []
        if event.moment == "tool":
            asked += self._about_files(ledger, _DEPTH_OF_READ if is_read else _DEPTH_OF_EDIT)
        elif event.moment != "start":
            asked += self._about_prompt(event, ledger)
        if event.moment != "start":
            asked += questions.from_routes(scene, self.prompt)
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
        return questions.about_task(self.scene, self.prompt, paths, (), depth) if paths else []

    def _about_prompt(self, event: Event, ledger: Ledger) -> list[Question]:
        scene = self.scene
        prompt = prompts.cleaned(event.prompt) if event.prompt else self.prompt
        paths = {path: spans for path, spans in scene.paths.items() if path}
        if not paths and event.prompt and prompts.is_small_talk(prompt):
            return []
        anchors = scene.anchors()
        if not prompts.has_subject(prompt):
            # "Carry on" recalls the work in hand, unless this conversation has been over it already.
            known = {*ledger.anchors, *map(scene.repo.relative, ledger.files)}
            prompt, anchors = (self.prompt if paths else ""), [anchor for anchor in anchors if anchor not in known]
        ledger.anchors[:] = unique([*anchors, *ledger.anchors])[: 4 * MAX_ANCHORS]
        task = questions.about_task(scene, prompt, paths, anchors, _DEPTH_OF_PROMPT)
        for anchor in anchors:
            scene.add_route(anchor)
        return task


def _with_earlier_targets(scene: Scene, event: Event, ledger: Ledger) -> Scene:
    """The scene, joined by what was touched while nothing could be injected, or before a compaction."""
    if event.moment == "after_compaction":
        earlier = [Target(path) for path in [*ledger.files][-_FILES_AFTER_COMPACTION:]]
    else:
        earlier = [Target(*entry) for entry in ledger.due if entry != START_IS_DUE]
    if not earlier:
        return scene
    wider = Scene(scene.repo, scene.settings, event.cwd, [*event.targets, *earlier], scene.roles)
    wider.routes = scene.routes | wider.routes
    wider.edited_lately = scene.edited_lately
    return wider
