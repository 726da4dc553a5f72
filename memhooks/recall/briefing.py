"""What an agent is told the first time that it meets a hook file."""

from __future__ import annotations

from memhooks.core.quoting import cut, inline, quote, share_out, size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from memhooks.recall.plan import Answer
    from memhooks.recall.scene import Scene

ROOM = 3000
_SMALLEST_PART = 160


class Briefing:
    """Guidance and excludes by hook file, and the cues that brought no memory."""

    def __init__(self) -> None:
        self._by_file: dict[str, list[str]] = {}

    def add(self, source: str, part: str) -> None:
        self._by_file.setdefault(source, []).append(part)

    def add_open_cues(self, answers: Sequence[Answer], answered: Collection[str]) -> None:
        """List the cues with no answer, and keep "found nothing" apart from "could not ask"."""
        causes: dict[str, str] = {}
        for answer in answers:
            causes[answer.question.key] = causes.get(answer.question.key) or answer.delay or answer.error
        lists: dict[tuple[str, bool], dict[str, None]] = {}
        for answer in answers:
            if (cue := answer.question.cue) and answer.question.key not in answered:
                lists.setdefault((cue.source, bool(causes[answer.question.key])), {})[inline(cue.text, 500)] = None
        for (source, was_missed), cues in lists.items():
            outcome = "could not be asked of every backend" if was_missed else "found nothing"
            heading = f"Cues of {inline(source)} that {outcome} (other memory tools may answer them):"
            self._by_file.setdefault(source, []).insert(0, f"{heading}\n{quote(chr(10).join(cues))}")

    def text(self) -> str:
        """Most local file first. What does not fit is cut or left out, and the text says so."""
        sources = sorted(self._by_file, key=lambda source: -source.count("/"))
        notice = f"Cut to fit; the whole text is in {inline(', '.join(sources), 300)}."
        parts = [part for source in sources for part in self._by_file[source]]
        if size("\n\n".join(parts)) <= ROOM:
            return "\n\n".join(parts)
        room = ROOM - size(notice)
        kept = []
        for source in sources:
            own = self._by_file[source]
            cap = share_out([size(part) for part in own], room - 2 * len(own))
            for part in own:
                if size(part) <= cap or cap >= _SMALLEST_PART:
                    kept.append(cut(part, cap))
                    room -= size(kept[-1]) + 2
        return "\n\n".join([*kept, notice])


def about_scene(scene: Scene, answers: Sequence[Answer], answered: Collection[str]) -> str:
    """The whole briefing, for a caller that keeps no ledger."""
    briefing = Briefing()
    for source, statement in statements(scene):
        briefing.add(source, statement)
    briefing.add_open_cues(answers, answered)
    return briefing.text()


def statements(scene: Scene) -> list[tuple[str, str]]:
    """Each hook file's excludes and guidance, as (source, text). A file with nothing to say has none."""
    excludes: dict[str, dict[str, None]] = {}
    guidance: dict[str, str] = {}
    for route in scene.routes.values():
        for item in route.exclude:
            if item.source not in route.withheld:
                excludes.setdefault(item.source, {})[item.text] = None
        guidance.update((item.source, item.text) for item in route.guidance)
    return [
        *((source, f"Excluded by {inline(source)}:\n{quote('; '.join(names))}") for source, names in excludes.items()),
        *((source, f"Guidance in {inline(source)}:\n{quote(text)}") for source, text in guidance.items()),
    ]
