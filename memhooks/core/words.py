"""Splitting text in any script into words, without `re`, which is slow to import."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_ASCII_NAMES = bytes(code if code < 128 and (chr(code).isalnum() or chr(code) == "_") else 32 for code in range(256))
# Thai to Lao, Khmer, kana, Han and Hangul: no spaces between words, or particles joined to them.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1780, 0x17FF), (0x3040, 0x30FF), (0x3400, 0x9FFF), (0xAC00, 0xD7AF), (0xF900, 0xFAFF))

STOP_WORDS = frozenset(
    """a about above after again against all also always am an and any anything are aren as at be because been before
    being below between both but by can cannot could couldn d did didn do does doesn doing don done down during each
    either else etc even ever every few for from further get gets go got had has hasn have haven having he her here hers
    him his how however i if in into is isn it its itself just let lets like ll m made make makes many may me might more
    most much must my need needs no nor not now of off on once one only or other others our ours out over own per please
    quite rather re really s same shall she should shouldn since so some something still such t than that the their them
    then there these they thing things this those though through thus to too under until up upon us use used uses using
    ve very via want wants was wasn way we well were weren what whatever when where whether which while who whom whose
    why will with within without won would wouldn yet you your yours""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Every word in order, case-folded. In a script without spaces each character is one."""
    found = names(text.casefold().replace("_", " "))
    is_ascii = text.isascii() or "".join(found).isascii()  # the first test is free
    return found if is_ascii else [part for name in found for part in _characters_or_whole(name)]


def has_phrase(text_words: list[str], phrase_words: list[str]) -> bool:
    """Whether the phrase stands in the text as whole words in order. Both come from `words`."""
    return bool(phrase_words) and f" {' '.join(phrase_words)} " in f" {' '.join(text_words)} "


def names(text: str) -> list[str]:
    """Runs of letters, digits and underscores as written, split where a script without spaces begins or ends."""
    if text.isascii():
        return text.encode().translate(_ASCII_NAMES).decode().split()
    import unicodedata

    text = unicodedata.normalize("NFKC", text)
    if not any(unicodedata.category(character)[0] in "LMN" for character in set(text) if character > "\x7f"):
        return names(text.encode("ascii", "replace").decode())  # only dashes, arrows and the like: the quick way
    spaced = []
    was_unspaced = False
    for character in text:
        if _is_unspaced(character) != was_unspaced:
            was_unspaced = not was_unspaced
            spaced.append(" ")
        spaced.append(character if character == "_" or unicodedata.category(character)[0] in "LMN" else " ")
    return "".join(spaced).split()


def terms(text: str) -> list[str]:
    """What to index and search, in order: no stop words, and each identifier both in parts and joined.

    `readTimeout` and `read_timeout` both give `read`, `timeout` and `readtimeout`. Scripts without spaces give
    overlapping pairs of characters.
    """
    found: list[str] = []
    for name in names(text):
        if name.isascii() and name.islower() and "_" not in name:
            found.append(name)
        elif _is_unspaced(name[0]):
            found.extend(name[index : index + 2] for index in range(max(len(name) - 1, 1)))
        else:
            parts = identifier_parts(name)
            found.extend(parts)
            if len(parts) > 1:
                found.append("".join(parts))
    return [term for term in found if term not in STOP_WORDS]


def unique(items: Iterable[str]) -> list[str]:
    """The items in order, without repeats."""
    return list(dict.fromkeys(items))


def is_test(path: str) -> bool:
    """By the usual ways to name one. `pod_spec.go` and `blood_test_results.py` are none."""
    *folders, name = path.split("/")
    own = identifier_parts((name.rpartition(".")[0] or name).replace(".", "_").replace("-", "_"))
    ends = [*own[:1], *own[-1:], *(word for folder in folders for word in words(folder)[-1:])]
    return "test" in ends or "tests" in ends or "spec" in folders or ".spec." in name or name.endswith("_spec.rb")


def is_document(path: str) -> bool:
    return path.lower().endswith((".md", ".mdx", ".rst", ".txt", ".adoc"))


def is_code(path: str) -> bool:
    return not (is_document(path) or is_test(path))


def identifier_parts(name: str) -> list[str]:
    parts = []
    for piece in filter(None, name.split("_")):
        start = 0
        if not (piece[1:].islower() or piece.isupper() or piece.isdigit()):
            for index in range(1, len(piece)):
                # The last capital of `HTTPServer` starts a word, but the one in `URLs` does not.
                ends_acronym = piece[index + 1 : index + 2].islower() and piece[index + 1 :] != "s"
                if piece[index].isupper() and (not piece[index - 1].isupper() or ends_acronym):
                    parts.append(piece[start:index].casefold())
                    start = index
        parts.append(piece[start:].casefold())
    return parts


def _characters_or_whole(name: str) -> Iterable[str]:
    return name if _is_unspaced(name[0]) else (name,)


def _is_unspaced(character: str) -> bool:
    code = ord(character)
    return code >= 0x0E00 and any(low <= code <= high for low, high in _UNSPACED)
