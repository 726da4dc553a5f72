"""The chance that a commit bears on a task, from the evidence that the commit source reports."""

from __future__ import annotations

from math import exp, log

from memhooks.recall.weights import FITTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

# About the weight of a commit's subject. A longer prompt is held to this much, or no memory could match enough of it.
_PROMPT_MASS = 4.0
_MOST_IN_SUBJECT, _MOST_IN_PHRASES = 3.0, 1.5
_ORDINARY_CHARACTERS = 600
_SWEEP = log(8)  # in the units of `breadth`


def share_of_prompt(evidence: Mapping[str, float], name: str) -> float:
    """The more words a prompt has, the more of them match by chance."""
    mass = max(evidence["prompt mass"], 1)
    return float(min(evidence.get(name, 0) / min(mass, (mass * _PROMPT_MASS) ** 0.5), 1))


def features(evidence: Mapping[str, float]) -> dict[str, float]:
    """Shares and bounded strengths, which mean the same in any project."""

    def has(name: str) -> float:
        return evidence.get(name, 0)

    in_subject = min(has("topic in subject"), _MOST_IN_SUBJECT)
    # The more files a commit changed, the less its message says of any lines that it wrote.
    focus = 1 / (1 + has("breadth"))
    return {
        "any": 1,
        "rank": has("odds") / 5,
        "topic in subject": in_subject,
        "topic in subject, of a target": in_subject * has("placed"),
        "topic in body": share_of_prompt(evidence, "topic in body") / (1 + has("characters") / _ORDINARY_CHARACTERS),
        "topic in paths": share_of_prompt(evidence, "topic in paths"),
        "rarest word": has("rarest word"),
        "phrases": min(has("phrases"), _MOST_IN_PHRASES),
        "topic beyond paths": share_of_prompt(evidence, "topic beyond paths"),
        "subject on topic": has("subject on topic"),
        "long prompt": log(max(evidence["prompt mass"], 1)),
        "wrote the lines": focus * has("wrote the lines") * (1 - has("among imports")),
        "wrote the function": focus * has("wrote the function"),
        "wrote the words": focus * min(has("wrote the words") / (has("best function") + 0.5), 1.5),
        "beside the lines": has("beside the lines") * (1 - has("among imports")),
        "names the lines": has("names the lines"),
        "lately in a target": has("placed") * exp(-3 * has("age")),
        "sweep": max(has("breadth") - _SWEEP, 0),
        "tidies": has("tidies"),
    }


def chance(evidence: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(FITTED[name] * value for name, value in features(evidence).items())))
