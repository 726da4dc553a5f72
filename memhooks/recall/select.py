"""Step three: exclude, the gate, twins and the budget. Nothing else drops a memory.

Twins are merged behind the gate, so that a memory comes if the evidence for any one of them is enough.
"""

from __future__ import annotations

from memhooks.core import state
from memhooks.core.questions import Candidate
from memhooks.core.quoting import cut, quote, size, without_sign_offs
from memhooks.core.words import unique, words
from memhooks.recall import gate, reserve
from memhooks.recall.copies import with_originals
from memhooks.routing.exclude import Excludes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

    from memhooks.core.questions import Answer, Question

_MAX_REASONS = 2
_SEQUELS_FOR_FIRST = 3
_WEIGHT_OF_WAITING = 0.7
_RULES_BYTES = 800
_CITATION_BYTES = 48  # beside a memory's id and source


class Selection:
    def __init__(self) -> None:
        self.chosen: list[Candidate] = []  # best first
        self.left_over: list[Candidate] = []  # as good, but over the budget
        self.answered: set[str] = set()  # keys of the questions that found something
        self.excluded = 0  # how many would have come but for `exclude`
        self.rules_left_out = 0  # standing rules over their own budget


def select(
    answers: Sequence[Answer],
    most: int,
    is_wanted: Callable[[Candidate], bool] = lambda candidate: True,
    waiting: Answer | None = None,
) -> Selection:
    """At most `most` memories. Backends' scores are not comparable, so only rank counts; earlier cues count for more.

    `waiting` holds what earlier packs had no room for. It comes beside other finds, or if its request has paths.
    """
    selection = Selection()
    found: dict[str, Candidate] = {}
    reasons: dict[str, list[str]] = {}
    excluded: set[str] = set()
    turns: dict[str, int] = {}
    for answer in with_originals(answers):
        question, kind = answer.question, answer.question.request.kind
        kept = _kept(answer, excluded)
        if kind == "standing":  # they have a budget of their own, and take nobody's place
            rules = _rules_that_fit(kept)
            selection.rules_left_out, most, kept = len(kept) - len(rules), most + len(rules), rules
        for rank, candidate in enumerate(kept):
            selection.answered.add(question.key)
            turn = turns.setdefault(question.key, len(turns)) if kind in ("cue", "page") else 0
            first = found.setdefault(candidate.key, candidate)
            first.weight += _weight(question, turn, rank)
            is_brief = (kind == "recent" and "list" not in candidate.evidence) or candidate.is_brief
            first.is_brief = is_brief and (first is candidate or first.is_brief)
            first.leads |= kind in ("cue", "page") and rank == 0
            reasons.setdefault(first.key, []).append(candidate.memory.why or question.why)
    for key, candidate in found.items():
        candidate.memory.why = "; ".join(unique(reasons[key])[:_MAX_REASONS])
    if waiting:
        most = most if found or waiting.question.request.paths else 0
        for candidate in _kept(waiting, set()):
            candidate.weight = _WEIGHT_OF_WAITING
            found.setdefault(candidate.key, candidate).leads = True
    is_hook = any(answer.question.request.unasked for answer in answers)
    ranked = sorted(filter(is_wanted, found.values()), key=lambda one: -one.weight - is_hook * reserve.precedence(one))
    selection.chosen, selection.left_over = ranked[:most], ranked[most:]
    selection.excluded = len(excluded - found.keys())
    return selection


def _kept(answer: Answer, excluded: set[str]) -> list[Candidate]:
    """The best of one answer. The keys of those that only `exclude` kept out are added to `excluded`."""
    request, depth = answer.question.request, answer.question.depth
    excludes = Excludes(request.exclude)

    def allowed() -> Iterator[Candidate]:
        for candidate in reserve.in_order(answer.candidates, answer.question):
            if not excludes.covers(candidate.memory):
                yield candidate
            elif any(gate.admitted([candidate], request)):
                excluded.add(_keyed(candidate, answer).key)

    kept: dict[str, Candidate] = {}
    for candidate in gate.admitted(allowed(), request):
        if candidate.memory.text.strip():
            kept.setdefault(_keyed(candidate, answer).key, candidate)
            # A hook gives few commits, and a reverted one is no use without the reason.
            is_followed = len(kept) <= _SEQUELS_FOR_FIRST or "worth" in candidate.evidence
            for sequel in candidate.sequels if is_followed else ():
                if not excludes.covers(sequel):
                    kept.setdefault((later := _keyed(Candidate(sequel), answer)).key, later)
        if len(kept) >= depth:
            break
    return [*kept.values()][:depth]


def _rules_that_fit(rules: Sequence[Candidate]) -> list[Candidate]:
    """Whole ones, in order. Only the first is cut, if it is too long by itself."""
    fitting, room = [], _RULES_BYTES
    for rule in rules:
        memory = rule.memory
        frame = _CITATION_BYTES + size(memory.type + memory.id + memory.source + quote(memory.text)) - size(memory.text)
        if rule is rules[0]:
            memory.text = cut(memory.text, max(room - frame, room // 4))
        if rule is rules[0] or frame + size(memory.text) <= room:
            fitting.append(rule)
            room -= frame + size(memory.text)
    return fitting


def _keyed(candidate: Candidate, answer: Answer) -> Candidate:
    """Twins say the same in the same words. Somebody who looks things up is after ids, and gets every one."""
    memory = candidate.memory
    if answer.question.request.kind == "search":
        candidate.key = f"{memory.backend} {memory.id} {memory.source}"
    else:
        candidate.key = state.digest(" ".join(words(without_sign_offs(memory.text))) + memory.status)
    return candidate


def _weight(question: Question, turn: int, rank: int) -> float:
    """Each cue's best answer competes with the task's best few, but a long list of cues cannot crowd those out."""
    if question.request.kind in ("task", "search"):
        return 1 / (1 + rank / 3)
    if question.request.kind in ("standing", "failure"):
        return 10 - rank / 100
    if question.request.kind == "recent":
        return 0.01 / (1 + rank)
    return 0.9 / (1 + turn / 2) / (1 + 2.5 * rank)
