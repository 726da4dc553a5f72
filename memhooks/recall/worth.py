"""The chance that a commit bears on a task, from the evidence that the commit source reports."""

from __future__ import annotations

from math import exp, log

from memhooks.recall.weights import FITTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_AS_REPORTED = (
    *("placed", "latest in file", "quiet file", "near the words", "wrote the lines", "beside the lines"),
    *("wrote the function", "cited by the lines", "names the lines", "among imports"),
    *("share of subject", "most words", "age", "breadth", "length", "reason", "routine", "merge"),
)
# About the weight of a commit's subject. A longer prompt is held to this much, or no memory could match enough of it.
_PROMPT_MASS = 4.0
_FAR_BEHIND = 5.0


def features(evidence: Mapping[str, float]) -> dict[str, float]:
    """Shares and bounded strengths, which mean the same in any project."""

    def of_prompt(name: str) -> float:
        """The more words a prompt has, the more of them match by chance."""
        mass = max(evidence["prompt mass"], 1)
        return min(evidence.get(name, 0) / min(mass, (mass * _PROMPT_MASS) ** 0.5), 1)

    is_read = evidence["has targets"] * (1 - evidence["narrowness"])
    return {name: evidence.get(name, 0) for name in _AS_REPORTED} | {
        "any": 1,
        "whole file": is_read,
        "few lines": evidence["narrowness"],
        "words": of_prompt("words"),
        "words in title": of_prompt("words in title"),
        "rare words": log(1 + min(evidence.get("words", 0), _PROMPT_MASS)),
        "words alone": of_prompt("words") * (not evidence["has targets"]),
        "wrote the words": of_prompt("wrote the words"),
        "wrote the function of the words": of_prompt("wrote the function of the words"),
        "file has the words": is_read * of_prompt("best function"),
        "file is named": is_read * min(2 * evidence["names the file"], 1),
        "behind the best": min(evidence["behind the best"], _FAR_BEHIND),
    }


def chance(evidence: Mapping[str, float]) -> float:
    return 1 / (1 + exp(-sum(FITTED[name] * value for name, value in features(evidence).items())))
