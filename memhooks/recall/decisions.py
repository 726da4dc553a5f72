"""The gate's rules for excerpts of conversations.

An excerpt of a conversation reports `conversation`, and these:

| name | says |
|---|---|
| decides | the chance that the user settled something in it |
| long | it has so many words that some match any prompt |
| correction, corrections | how firmly the user corrected the agent in a target; how many excerpts do |
| in play, rivals | how surely it is about a target; how many excerpts surely are |
| beside | it is one of few about a target's folder, and none is about the target |
| wrote, lines written | the share of the target lines that it wrote, and their number |
| likeness, stems shared, stands out | how alike its theme and the task's are; see `local/conversations/themes.py` |
| closeness, closest | that likeness plus its lead in meaning, from `local/conversations/placing.py`; none has more |
| forgotten | it is from this very conversation, before a compaction |
| same failure, passed | the share of its failed command's output that is seen again; that command later passed |
| recap | it is three lines on a recent conversation, which `capture` asks for |
| list | it is one line on each of the last ten, which `list_at_start` asks for |
| observed, observed words, observed share | how well the words of an observation that cites it match |
"""

from __future__ import annotations

from memhooks.core.quoting import CUT, quote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.questions import Candidate
    from memhooks.recall.gate import Evidence
    from memhooks_adapters.base import Request

# An excerpt is long, so a hook takes only so many that are not corrections.
_HOOK_EXCERPTS = 2
DECIDES, _DECIDES_FIRMLY = 0.5, 0.7
_ALIKE, _STANDS_OUT, _STANDS_FAR_OUT, _STEMS_SHARED = 0.07, 1.8, 3, 3
_CLOSE = 0.08
_IN_PLAY, _SOMEWHAT_ALIKE = 0.55, 0.035
# A real conversation touches many files, which loosens its tie to each.
_TOUCHED, _FAIRLY_ALIKE = 0.3, 0.05
_FEW_RIVALS, _MANY_RIVALS = 3, 8
# Where a file has drawn more corrections than this, the weaker ones need words of the task too.
_FEW_CORRECTIONS, _FIRM_CORRECTION = 5, 0.85


def admits(excerpt: Candidate, request: Request, taken: Sequence[Evidence], *, is_answer: bool) -> bool:
    """Beside those that were `taken` for this request. `is_answer`: its words would answer a question.

    In a hook, a long correction that is off the subject, in a file with many, becomes the user's words alone.
    """
    evidence = excerpt.evidence
    if request.unasked:
        is_spare = len(taken) >= _HOOK_EXCERPTS and request.kind != "recent" and not evidence.get("correction")
        if is_spare or (_is_aside(evidence) and any(map(_is_aside, taken))):
            return False
    # Next to an excerpt about the file itself, a like theme is mostly chance.
    is_alone = not (request.unasked and any(one.get("in play", 0) >= _IN_PLAY for one in taken))
    if not (_was_said(evidence, request, is_answer) or (is_alone and _is_alike(evidence, request))):
        return False
    if request.unasked and request.kind == "task" and _is_aside(evidence, _FEW_RIVALS) and evidence.get("long"):
        excerpt.is_brief, excerpt.sequels = True, ()  # its status still names a newer one
        excerpt.shown = quote(f"User: {excerpt.memory.title.removesuffix(CUT)}{CUT}")
    return True


def _was_said(evidence: Evidence, request: Request, is_answer: bool) -> bool:
    """For an excerpt of a conversation."""
    decides, in_play, rivals, mass, likeness = (
        evidence.get(name, 0) for name in ("decides", "in play", "rivals", "words", "likeness")
    )
    has = evidence.get
    if request.kind == "failure":
        return has("same failure", 0) >= (0.6 if has("passed") else 0.9)
    if request.kind == "recent":
        return bool(has("recap")) or (decides >= _DECIDES_FIRMLY and not has("says nothing"))
    if (has("wrote") and not request.unasked) or _is_observed(evidence):
        return True
    if request.kind == "cue":
        return bool(has("correction")) or (decides >= DECIDES and is_answer)
    is_on_subject = _is_on_subject(evidence)
    if decides < DECIDES:
        return decides >= 0.4 and in_play >= 0.5 and is_on_subject
    if has("forgotten") or has("wrote"):
        return True
    if _is_about_lines(request):
        return in_play >= 0.7 and rivals == 1
    if has("correction") and (has("corrections", 0) <= _FEW_CORRECTIONS or has("correction", 0) >= _FIRM_CORRECTION):
        return True
    if in_play >= 0.4 and (rivals <= _FEW_RIVALS or is_on_subject):
        has_words = is_on_subject if has("long") else mass > 0 or likeness > 0
        return in_play >= _IN_PLAY or has_words or not rivals
    return _was_said_of(evidence, request, is_answer)


def _is_about_lines(request: Request) -> bool:
    """Somebody who asks about certain lines of a much-discussed file is not after all that was said about it."""
    return not (request.unasked or request.query) and any(request.paths.values())


def _is_on_subject(evidence: Evidence) -> bool:
    has, least = evidence.get, 2 if evidence.get("long") else 1.3
    return has("words matched", 0) >= 2 and has("words", 0) >= least and has("share of question", 0) >= 0.3


def _is_alike(evidence: Evidence, request: Request) -> bool:
    """Whether its theme ties it to the task, though it was not surely said about a target."""
    has = evidence.get
    if has("decides", 0) < DECIDES or has("rivals", 0) > _FEW_RIVALS or _is_about_lines(request):
        return False
    if has("beside") and not has("long") and has("likeness", 0) >= _SOMEWHAT_ALIKE:
        return True
    if has("in play", 0) >= _TOUCHED and not has("rivals") and has("likeness", 0) >= _FAIRLY_ALIKE:
        return True
    if has("closest") and has("closeness", 0) >= _CLOSE:
        return True
    needed = _STANDS_OUT if has("stems shared", 0) >= _STEMS_SHARED else _STANDS_FAR_OUT
    return has("likeness", 0) >= _ALIKE and has("stands out", 0) >= needed


def _is_observed(evidence: Evidence) -> bool:
    """A model thought these turns worth a note, so `decides` is not asked. The thresholds are chosen, not fitted."""
    has = evidence.get
    return has("observed words", 0) >= 2 and has("observed", 0) >= 1.3 and has("observed share", 0) >= 0.5


def _is_aside(evidence: Evidence, rivals: int = _MANY_RIVALS) -> bool:
    """One of many excerpts about a file, with nothing else to tie it to the task. A hook takes only one such."""
    has = evidence.get
    return has("rivals", 0) > rivals and not (has("wrote") or has("forgotten") or _is_on_subject(evidence))


def _was_said_of(evidence: Evidence, request: Request, is_answer: bool) -> bool:
    """Where only words tie an excerpt to the task."""
    matched, in_title = (evidence.get(name, 0) for name in ("words matched", "words in title"))
    share = evidence.get("share of prompt", 0)
    if in_title >= 0.85 * max(matched, 1) and share >= 0.5:  # each of the words is rare, unlike those of a chore
        return True
    if not request.unasked:
        return is_answer or (in_title >= 0.85 and share >= 0.75)
    return matched >= 2 and in_title >= 1.8 and share >= (0.5 if evidence.get("in play") else 0.75)
