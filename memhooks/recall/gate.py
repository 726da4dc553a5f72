"""The gate: the only place where a memory is dropped for being weak. Backends report evidence, and this weighs it.

Evidence is a dict of numbers, in which a missing name counts as 0. Any source may report these:

| name | says |
|---|---|
| placed | it is about a target: it touched the file, wrote the lines, or lists the path |
| words, words in title, words matched | the rarity-weighed mass of the query's words in it, and their number |
| share of question, share of prompt | that mass as a part of the query; see `local/matching.py` |
| backed | it and the prompt both name a path, an identifier or an entity |
| meaning | it is close to the query by embeddings |
| says nothing, routine, outdated | a "wip" message; cosmetic or a bot's; superseded or reverted |

A commit also reports `commit`, every signal in `local/commits/signals.py`, their weighted sum as `odds`, `busy file`,
what `task_search.py`, `shared_words.py` and `phrasing.py` measure, and for a cue its `fit`. `worth.py` turns these
into the chance that it is worth reading, by fitted weights. A server's memory reports `server` and what
`remote/incoming.py` measures. The other sources and servers have no labels: their thresholds here are chosen.

`decisions.py` has the rules for excerpts of conversations.

What was said in a pull request reports `review`, and these:

| name | says |
|---|---|
| thread | it is on some code, and not a description or a comment in the discussion |
| insider | a member, a collaborator or a committer speaks in it |
| substance | from 0, for a nit or an approval, to 1, for a long argument with reasons |
| on the lines | 1 on the very target lines; less beside them, or somewhere in a long stretch |
| stands, in view, rivals | its code is unchanged; that is in the target; how many that say something are on the file |
| rejected, still open | its pull request was closed and never landed; it is not merged yet |
| told by a commit | a commit's message repeats this description |
"""

from __future__ import annotations

from memhooks.recall import worth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping, Sequence
    from typing import TypeAlias

    from memhooks.core.questions import Candidate
    from memhooks_adapters.base import Request

    Evidence: TypeAlias = Mapping[str, float]

_RARE_NAME = 0.7
# The chance that a commit needs in a hook: to come, to come beside a better one, and then to be more than a line.
WORTH_READING, _WORTH_AS_SECOND, _WORTH_AN_EXCERPT = 0.25, 0.45, 0.5
_WORTH_WHEN_TINY = 0.1  # no word is rare among a few dozen commits, so the weights undersell them all
_HOOK_COMMITS = 2
# The share of the prompt that a file's name and its best function must hold for a read to bear on the task.
_BEARING = 0.2
_NAMED = 0.3  # the weight of the prompt's words in a file's name
_FEW_LINES = 0.9
_SHARE_OF_TOPIC = 0.25  # of the shared words' weight; the rest may be filler, or parts of a name counted again
_FOCUSED, _SWEEP = 1.7, 2.5  # in the units of `breadth`: 5 files, and 12
_SIX_COMMITS, _THREE_COMMITS = 0.3, 0.35  # in those of `quiet file`, which falls as they grow
_HALF_A_YEAR, _HAS_A_BODY = 2.0, 0.6  # in those of `age` and `length`
# In a tiny history, a hook leaves out a commit that is this much less likely than the best, in log-odds.
_HOOK_MARGIN = 2.6
# A cue's further commits must match about as well as its first.
_SHARE_OF_BEST_FIT = 0.7
# How far from its floor towards a perfect score a server's memory must be with one shared word, or with none.
_MARGIN_WITH_A_WORD, _MARGIN_ALONE = 0.15, 0.65
# The signals that tie a commit to this task rather than to any task in its file, and how strong each must be.
_TIES = {
    "words": 0.5,
    "wrote the words": 0.25,
    "near the lines": 0.01,
    "cited by the lines": 1,
    "names the lines": _RARE_NAME,
    "entity": 1,
}
_HOOK_REVIEWS, _FEW_RIVALS = 2, 3
_SOME_SUBSTANCE, _MUCH_SUBSTANCE = 0.25, 0.5


def admitted(candidates: Iterable[Candidate], request: Request) -> Iterator[Candidate]:
    """Those of one answer's candidates that are worth reading, in their order."""
    best_commit: Evidence = {}
    excerpts: list[Evidence] = []
    reviews = 0
    worthy = None
    if request.kind == "task" and request.unasked and (request.query or request.paths):
        candidates = [*candidates]
        worthy = _worthy_commits([candidate for candidate in candidates if _is_ranked(candidate)], request)
    for candidate in candidates:
        evidence = candidate.evidence
        if worthy is not None and _is_ranked(candidate):
            if candidate in worthy:
                yield candidate
        elif "conversation" in evidence and request.kind != "search":
            from memhooks.recall.decisions import admits

            if admits(candidate, request, excerpts, is_answer=_answers(evidence)):
                excerpts.append(evidence)
                yield candidate
        elif "review" in evidence and request.kind != "search":
            if _was_reviewed(evidence, request) and not (request.unasked and reviews >= _HOOK_REVIEWS):
                reviews += 1
                yield candidate
        elif _passes(evidence, request) and not (best_commit and _trails(evidence, best_commit, request)):
            best_commit = best_commit or (evidence if "commit" in evidence else {})
            yield candidate


def _is_ranked(candidate: Candidate) -> bool:
    return "odds" in candidate.evidence and "meaning" not in candidate.evidence


def _worthy_commits(commits: Sequence[Candidate], request: Request) -> list[Candidate]:
    """Those that a hook gives for a task. Each learns its `worth`, and the weaker ones become brief."""
    commits = [one for one in commits if not one.evidence["says nothing"] and is_tied(one.evidence)]
    for one in commits:
        one.evidence["worth"] = worth.chance(one.evidence)
    lessons = [one for one in commits if _is_a_lesson(one.evidence)]
    commits = [one for one in commits if _may_bear(one.evidence, request)]
    if commits and commits[0].evidence["tiny history"]:
        close = [commits[0], *(one for one in commits[1:] if not _trails(one.evidence, commits[0].evidence, request))]
        sure = [one for one in close if _stands_out(one.evidence, request)]
    else:
        sure = [one for one in commits if _explains_alone(one.evidence, request)][:_HOOK_COMMITS]
    likeliest = sorted(commits, key=lambda one: -one.evidence["worth"])
    floors = (WORTH_READING, max(WORTH_READING, _WORTH_AS_SECOND))
    worthy = [one for one, floor in zip(likeliest, floors, strict=False) if one.evidence["worth"] >= floor]
    for one in worthy[1:]:
        one.is_brief = one.evidence["worth"] < _WORTH_AN_EXCERPT and one not in (*lessons, *sure)
    return [*lessons, *sure, *worthy]


def is_tied(evidence: Evidence) -> bool:
    """Whether a commit is about a target, or has enough of the prompt's words to do without one."""
    has = evidence.get
    if has("placed") or has("names the lines", 0) >= _RARE_NAME:
        return True
    is_on_topic = has("topic in subject", 0) + has("topic in body", 0) >= _SHARE_OF_TOPIC * has("words", 0)
    return is_on_topic and (_bears_on(evidence) or _reports(evidence))


def _may_bear(evidence: Evidence, request: Request) -> bool:
    """A file that is merely read must have words of the prompt, in its name or in one function."""
    if not (request.paths and request.query) or evidence["narrowness"] >= _FEW_LINES:
        return True
    if evidence["young history"]:  # few commits compete, so one word in common will do
        return any(evidence.get(name) for name in ("best function", "names the file", "words"))
    bearing = worth.share_of_prompt(evidence, "best function") + min(evidence["names the file"], 0.5)
    return bearing * (1 - evidence["narrowness"]) >= _BEARING


def _is_a_lesson(evidence: Evidence) -> bool:
    """A standing revert or an incident in a target, which the agent would not think to look for."""
    has = evidence.get
    is_fresh = evidence["young history"] or (has("latest of a target") and evidence["age"] < _HALF_A_YEAR)
    return bool(has("placed") and (has("reverted") or has("incident")) and is_fresh and evidence["breadth"] < _SWEEP)


def _explains_alone(evidence: Evidence, request: Request) -> bool:
    """A small commit that says why, and that wrote the edited lines or is one of a file's few.

    It may share little with the prompt, which is most of what the weights go by.
    """
    has = evidence.get
    says_why = has("reason") or (evidence["young history"] and evidence["length"] >= _HAS_A_BODY)
    is_asked_for = has("rarest word") or evidence["names the file"] >= _NAMED or not request.query
    is_one_of_few = has("quiet file", 0) >= _SIX_COMMITS and is_asked_for
    is_small = evidence["breadth"] < _FOCUSED and not has("routine")
    return bool(says_why and is_small and (is_one_of_few or _wrote_the_lines(evidence)))


def _stands_out(evidence: Evidence, request: Request) -> bool:
    """In a tiny history. With no prompt, the rank is all that there is to go by."""
    has = evidence.get
    is_near = has("quiet file", 0) >= _THREE_COMMITS or (has("placed") and has("reason")) or _wrote_the_lines(evidence)
    return evidence["breadth"] < _SWEEP and bool(is_near or not request.query or evidence["worth"] >= _WORTH_WHEN_TINY)


def _wrote_the_lines(evidence: Evidence) -> bool:
    has = evidence.get
    return evidence["narrowness"] >= _FEW_LINES and has("wrote the lines", 0) >= 0.5 and not has("among imports")


def _reports(evidence: Evidence) -> bool:
    """No commit holds most of a bug report. One may hold many of its words, or have them as subject."""
    matched, mass = evidence.get("words matched", 0), evidence.get("words", 0)
    is_subject = evidence.get("words in title", 0) >= 1.3 and evidence.get("share of subject", 0) >= 0.3
    is_much = mass >= 1.3 and evidence.get("share of prompt", 0) >= 0.4
    return (matched >= 3 and (is_subject or is_much)) or (matched >= 5 and mass >= 2)


def _passes(evidence: Evidence, request: Request) -> bool:
    has = evidence.get
    if has("below floor") or (request.unasked and has("says nothing")):
        return False
    if request.kind in ("recent", "standing"):
        return not (request.unasked and (has("routine") or has("outdated")))
    if request.kind in ("search", "page") or has("meaning"):
        return True
    if has("server"):
        return not (request.kind == "task" and request.unasked) or _server_bears_on(evidence)
    if request.kind == "cue":
        return _answers(evidence)
    if has("placed") or has("names the lines", 0) >= _RARE_NAME or (has("anchor") and not request.query):
        return True
    return _bears_on(evidence) if request.unasked else _answers(evidence) or _is_likely(evidence, request)


def _was_reviewed(evidence: Evidence, request: Request) -> bool:
    """For what was said in a pull request. Anybody can write there, so a hook needs an insider to have spoken."""
    has = evidence.get
    on_lines, substance, mass = (has(name, 0) for name in ("on the lines", "substance", "words"))
    if request.unasked and (not has("insider") or has("says nothing") or has("routine") or has("told by a commit")):
        return False
    if request.kind == "cue":
        return bool(substance) and _answers(evidence)
    is_lone = has("rivals", 0) <= _FEW_RIVALS and has("placed") and (has("in view") or has("rejected"))
    if not request.unasked:
        is_of_note = is_lone or _answers(evidence) or (has("in view") and substance >= _MUCH_SUBSTANCE)
        return on_lines >= 0.5 or bool(substance and (on_lines >= 0.15 or is_of_note))
    if is_lone and (has("stands") or not has("thread")):
        return True
    if on_lines >= 0.5 and substance >= (_SOME_SUBSTANCE if has("stands") else _MUCH_SUBSTANCE):
        return True
    is_on_subject = has("words matched", 0) >= 2 and mass >= 1.2 and has("share of prompt", 0) >= 0.5
    if has("placed") and is_on_subject and (has("in view") or has("rejected")):
        return substance >= _SOME_SUBSTANCE
    return _bears_on(evidence)


def _trails(evidence: Evidence, best: Evidence, request: Request) -> bool:
    """Whether a commit adds too little to the best one."""
    if "commit" not in evidence or "meaning" in evidence:
        return False
    if request.kind == "cue":
        return evidence["fit"] < _SHARE_OF_BEST_FIT * best["fit"]
    if not (request.kind == "task" and request.unasked):
        return False
    # In a busy file, having touched it is true of too many commits.
    is_loose = evidence["busy file"] and not any(evidence.get(name, 0) >= least for name, least in _TIES.items())
    return bool(is_loose) or evidence["odds"] < best["odds"] - _HOOK_MARGIN


def _answers(evidence: Evidence) -> bool:
    """For a cue, or a question that a person asked. BM25 has no floor that fits every history, so shares count."""
    share, mass, matched = (evidence.get(name, 0) for name in ("share of question", "words", "words matched"))
    return share > 0.52 or (matched >= 2 and mass >= 1.5 and share >= 0.25)


def _is_likely(evidence: Evidence, request: Request) -> bool:
    """Somebody who asks also gets the commits that share less, if the route or the work in hand points to them."""
    has, matched = evidence.get, evidence.get("words matched")
    if has("entity") and (matched or request.paths or not request.query):
        return True
    is_near = has("commit") and matched and (request.paths or has("anchor"))
    return bool(is_near) and (has("words", 0) >= 0.5 or "latest in sibling" in evidence)


def _bears_on(evidence: Evidence) -> bool:
    """For a prompt in a hook, where nobody asked."""
    share, mass, matched = (evidence.get(name, 0) for name in ("share of prompt", "words", "words matched"))
    if evidence.get("backed"):
        return (share > 0.55 and mass > 0.6) or (matched >= 2 and share >= 0.35 and mass >= 1.1)
    is_striking = mass >= 1.9 or (mass >= 1.35 and evidence.get("words in title", 0) >= 0.7 * mass)
    return matched >= 2 and is_striking and (share >= 0.65 or (mass >= 2.5 and share >= 0.35))


def _server_bears_on(evidence: Evidence) -> bool:
    """What a score means depends on the server's embedding model, so words must back it."""
    has, margin = evidence.get, evidence.get("margin", 0)
    is_backed = has("placed") or has("shares the prompt") or has("names the file")
    return bool(is_backed) or margin >= (_MARGIN_WITH_A_WORD if has("shares a word") else _MARGIN_ALONE)
