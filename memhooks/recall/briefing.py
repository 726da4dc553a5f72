"""What an agent is told the first time that it meets a hook file."""

from __future__ import annotations

from memhooks.core.quoting import cut, inline, quote, share_out, size, token

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable, Iterator, Sequence

    from memhooks.core.questions import Answer
    from memhooks.recall.scene import Scene

ROOM = 3000
_SMALLEST_PART = 160


def compose(told: Iterable[tuple[str, str]], answers: Sequence[Answer], answered: Collection[str]) -> str:
    """The cues and pages that brought nothing, and the statements; most local file first. A cut is marked."""
    by_file: dict[str, list[str]] = {}
    for source, part in [*_open_cues(answers, answered), *told]:
        by_file.setdefault(source, []).append(part)
    sources = sorted(by_file, key=lambda source: -source.count("/"))
    whole = "\n\n".join(part for source in sources for part in by_file[source])
    if size(whole) <= ROOM:
        return whole
    notice = f"Cut to fit; the whole text is in {cut(', '.join(map(token, sources)), 300)}."
    room = ROOM - size(notice)
    kept = []
    for own in map(by_file.__getitem__, sources):
        cap = share_out([size(part) for part in own], room - 2 * len(own))
        for part in own:
            if size(part) <= cap or cap >= _SMALLEST_PART:
                kept.append(cut(part, cap))
                room -= size(kept[-1]) + 2
    return "\n\n".join([*kept, notice])


def _open_cues(answers: Sequence[Answer], answered: Collection[str]) -> Iterator[tuple[str, str]]:
    """Keeps "found nothing" apart from "could not ask"."""
    missed = {answer.question.key for answer in answers if answer.delay or answer.error}
    lists: dict[tuple[str, str, bool], dict[str, None]] = {}
    for question in (answer.question for answer in answers):
        if question.cue_source and question.key not in answered:
            noun = "Knowledge pages" if question.request.kind == "page" else "Cues"
            own = lists.setdefault((question.cue_source, noun, question.key in missed), {})
            own[inline(question.request.query, 500)] = None
    for (source, noun, was_missed), cues in lists.items():
        outcome = "could not be asked of every backend" if was_missed else "found nothing"
        heading = f"{noun} of {token(source)} that {outcome} (other memory tools may answer them):"
        yield source, f"{heading}\n{quote(chr(10).join(cues))}"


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
        *((source, f"Excluded by {token(source)}:\n{quote('; '.join(names))}") for source, names in excludes.items()),
        *((source, f"Guidance in {token(source)}:\n{quote(text)}") for source, text in guidance.items()),
    ]
