"""Reading a prompt or a cue: whether it names a subject, and which of its words are that subject."""

from __future__ import annotations

from memhooks.core import words
from memhooks.core.redact import scrub, strip_private

_MAX_CHARS = 4000
_CUT = "[…]"
_NO_DIGITS = str.maketrans("", "", "0123456789")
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
# How work is handed in. Commits are full of these words too, whatever they changed.
_WORKFLOW = frozenset(
    """address addressed amend branch branches comment comments commits conflict conflicts feedback lint main master
    merge merged origin pr prs pull push rebase reviews""".split()  # noqa: SIM905
)
# How cues ask, as opposed to what they ask about.
_ASKING = frozenset(
    """abandoned affect affecting agreed apply applies approach approaches assumptions background behind broke
    broken caused change changed changes choose chose chosen concerning constraints context decide decided decision
    decisions earlier exist exists explain gotchas happen happened happens history important involved know known
    learn learned learnt led lesson lessons matter matters mind past pitfalls previous previously prior rationale
    reason reasons recall regarding rejected related relevant remember say said shaped tell tried wrong went""".split()  # noqa: SIM905
)
LIBRARY_FOLDERS = (
    *("/site-packages/", "/dist-packages/", "/lib/python", "/node_modules/", "/gems/", "/vendor/", "/pkg/mod/"),
    *("/.cargo/", "/.rustup/", "/rustc/", "/usr/lib/", "/usr/include/", "/usr/local/lib/", "/usr/local/go/"),
    "/hostedtoolcache/",
)
_RESUMING = frozenset(("continue", "continuing", "resume", "unfinished"))


def cleaned(prompt: str) -> str:
    """What we keep of a prompt, and all that a backend may see of it."""
    text = scrub(ends_of(strip_private(prompt), 16 * _MAX_CHARS)).strip()
    return text if len(text) <= _MAX_CHARS else ends_of(without_repeats(text), _MAX_CHARS)


def ends_of(text: str, limit: int) -> str:
    """A question stands before a long paste or after it, so it is the middle that goes."""
    half = (limit - len(_CUT)) // 2 - 1
    return text if len(text) <= limit else f"{text[:half]}\n{_CUT}\n{text[-half:]}"


def without_repeats(text: str) -> str:
    """A log without the lines that differ from an earlier one only in their numbers."""
    kept: list[str] = []
    seen = set()
    for line in text.split("\n"):
        shape = line.translate(_NO_DIGITS).strip()
        if shape not in seen:
            kept.append(line)
            seen.add(shape)
        elif shape and kept[-1] != _CUT:
            kept.append(_CUT)
    return "\n".join(kept)


def without_library_paths(prompt: str) -> str:
    """The name of a library's file in a traceback says nothing of this project."""
    return " ".join(word for word in prompt.split() if not any(folder in word for folder in LIBRARY_FOLDERS))


def is_small_talk(prompt: str) -> bool:
    return _SMALL_TALK.issuperset(words.terms(prompt))


def carries_on(prompt: str) -> bool:
    """Whether it points back to earlier work, by naming nothing else or by opening with that.

    Further on, "resume" and "continue" are mostly what the code does.
    """
    opening = next((term for term in words.terms(prompt) if term in _RESUMING or not is_filler(term)), "")
    return not has_subject(prompt) or opening in _RESUMING


def has_subject(prompt: str) -> bool:
    return bool(set(words.terms(prompt)) - _SMALL_TALK - _CARRYING_ON)


def is_filler(term: str) -> bool:
    """Whether a prompt about anything at all might hold it."""
    return term in _SMALL_TALK or term in _CARRYING_ON or term in _WORKFLOW


def subject_terms(text: str) -> list[str]:
    terms = words.terms(text)
    return [term for term in terms if term not in _ASKING] or terms


def proper_names(text: str) -> set[str]:
    """Words that are capitalised in mid-sentence, as "Redis" is."""
    sentences = text.replace("?", ".").replace("!", ".").replace("\n", ".").split(".")
    return {name.casefold() for sentence in sentences for name in words.names(sentence)[1:] if name[0].isupper()}


def identifiers(text: str) -> set[str]:
    """The terms that only code would hold: `read_timeout` and `readTimeout` as `readtimeout`, and `sha256`."""
    found = set()
    for name in words.names(text):
        terms = words.terms(name)
        is_compound = len(terms) > 1 and terms[-1] == name.replace("_", "").casefold()
        if name.isascii() and terms and (is_compound or (name[0].isalpha() and not name.isalpha())):
            found.add(terms[-1])
    return found
