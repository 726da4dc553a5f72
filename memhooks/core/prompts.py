"""Telling a prompt that names a subject from small talk and from "carry on"."""

from __future__ import annotations

from memhooks.core import words
from memhooks.core.redact import scrub

_MAX_CHARS = 4000
_SMALL_TALK = frozenset(
    """afternoon agreed ah alright amazing appreciate appreciated approved awesome brilliant bye cheers cool correct
    danke day evening exactly excellent fine good goodbye gracias great ha haha hello helpful hey hi hmm job k kind lgtm
    lol looks lot love merci morning never mind nice night nope oh ok okay oops perfect problem right sense sorry sounds
    stop sure sweet thank thanks thx today tomorrow ty understood wait wonderful worries wow y yeah yep yes yup
    好的 谢谢 多谢 你好 あり りが がと とう""".split()  # noqa: SIM905
)
_CARRYING_ON = frozenset(
    """add ahead back bug carry change changes check clean code commit continue earlier edit feature file files finish
    fix going help implement improve keep know last left look next pick previous proceed recent refactor remaining rest
    resume review run see start step task tell test tests tidy time try update work worked working write
    yesterday 继续 続け けて""".split()  # noqa: SIM905
)
_RESUMING = frozenset(("continue", "continuing", "resume", "unfinished"))


def cleaned(prompt: str) -> str:
    """What we keep of a prompt, and all that a backend may see of it."""
    return scrub(prompt[: 16 * _MAX_CHARS]).strip()[:_MAX_CHARS]


def is_small_talk(prompt: str) -> bool:
    return _SMALL_TALK.issuperset(words.terms(prompt))


def carries_on(prompt: str) -> bool:
    """Whether it points back to earlier work, by saying so or by naming nothing else."""
    return not (has_subject(prompt) and _RESUMING.isdisjoint(words.terms(prompt)))


def has_subject(prompt: str) -> bool:
    return bool(set(words.terms(prompt)) - _SMALL_TALK - _CARRYING_ON)
