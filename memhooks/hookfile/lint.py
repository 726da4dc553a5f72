"""What is wrong with a hook file that parses: secrets, weak cues and rules. Hooks never run these checks."""

import re
from collections.abc import Iterator

from memhooks.core.credentials import credential_spans
from memhooks.core.redact import strip_private
from memhooks.core.words import STOP_WORDS, words
from memhooks.hookfile import text_of
from memhooks.hookfile.parse import HookFile
from memhooks.hookfile.problems import Problem, quoted

# Words that ask for memories in general, and so narrow nothing down.
_VAGUE = frozenset(
    """background changed changes code context decided decision decisions details directory everything folder happened
    history important info information issues know knowledge matters memories memory module notes past previous prior
    problems project recall recent relevant remember repo repository stuff work""".split()  # noqa: SIM905
)
_ASKING = frozenset(
    "why what which when where who how is are was were do does did has have can should recall find list".split()  # noqa: SIM905
)
_QUESTION_MARKS = "?？؟¿"
_SPECIFIC_WORDS = 4  # this many make a search that can work, even without the form of a question
RULE_CUE = "rule-cue"
# English orders. The exceptions are names of things: "never type", "always on VPN", "Do Not Track", "use after free".
_RULE = re.compile(
    r"""(?ix) ^(?:please\s|we\s|you\s)? (?:
        (?:never|always|do\snot|don['’]?t) \s (?!(?:type|on|track|disturb|\w+[^e\W]ed|\w{3,}ing)\b)
        | (?:avoid|prefer|make\ssure|be\ssure|ensure|remember\sto|only\s(?:use|call)) \s
        | use \s (?!(?:after|of|cases?)\b) .* \b(?:instead|not|never|only|rather|here|for)\b )
    | ^(?!.*\b(?:why|what|which|when|where|who|how|whether|that)\b) \w.* \s
        (?: (?:must|mustn['’]t|should|shouldn['’]t|may\snot) \s | (?:is|are) \s (?:forbidden|not\sallowed)\b )"""
)


def secrets(text: str) -> Iterator[Problem]:
    """Comments and private spans count too: the whole file is committed."""
    for line in sorted({text.count("\n", 0, start) + 1 for start, _ in credential_spans(text)}):
        yield Problem("error", line, "secret", "this looks like a secret", "remove it, and revoke it if it was shared")
    if not strip_private(f"{text}\n.").endswith("\n."):
        line = text.count("\n", 0, text.lower().rfind("<private")) + 1
        cause = "a private span is never closed, so the text after it is dropped"
        yield Problem("warning", line, "private", cause, "add `</private>`")


def weak_cues(file: HookFile) -> Iterator[Problem]:
    for cue in map(text_of, file.fields.get("recall_queries", [])):
        all_words = words(cue)
        specific = [word for word in all_words if word not in STOP_WORDS and word not in _VAGUE]
        is_question = any(mark in cue for mark in _QUESTION_MARKS) or bool(_ASKING.intersection(all_words[:1]))
        is_weak = not specific or (not is_question and len(specific) < _SPECIFIC_WORDS)
        fix = 'ask about one decision or failure, as in "Why are refunds never retried?"'
        if _is_rule(cue):
            cause = "is a rule, not a question"
            fix = "a cue is only searched for, so store the rule with `memhooks remember`, or write it as guidance"
        elif is_weak:
            cause = "is a topic, not a question" if specific else "names nothing to look for"
        else:
            continue
        code = "weak-cue" if is_weak else RULE_CUE
        yield Problem("warning", file.lines["recall_queries", cue], code, f"the cue {quoted(cue)} {cause}", fix)


def _is_rule(cue: str) -> bool:
    asks = any(mark in cue for mark in _QUESTION_MARKS) or (_ASKING - {"do"}).intersection(words(cue)[:1])
    return not asks and bool(_RULE.match(" ".join(cue.split())))
