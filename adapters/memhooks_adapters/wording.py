"""Turning a request into a query, and telling whether a text shares its words."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from memhooks_adapters.base import Memory, Request

# An embedding of a long list is near to nothing in it.
_MAX_HINTS = 4
_MAX_QUERY = 1500
# Servers cut a query at a few hundred tokens, and a character can be several. A longer prompt follows the paths.
_SURELY_UNCUT = 120
_ENDINGS = ("ations", "ation", "ings", "ing", "ies", "ied", "es", "ed", "s", "e", "y")
_AROUND_PATHS = str.maketrans("\\`'\"()[]{}<>,:;*!?", "/" + " " * 17)


def paths_of(request: Request) -> list[str]:
    """The paths that a task is about. Anchors stand in only where nothing else says what the work is."""
    if request.kind != "task":
        return []
    return [*(request.paths or (() if request.query else request.anchors))][:_MAX_HINTS]


def plain_query(request: Request) -> str:
    """The question; for a task, the prompt and the paths being worked on."""
    query, paths = request.query[:_MAX_QUERY], paths_of(request)
    return " ".join([query, *paths] if len(query) <= _SURELY_UNCUT else [*paths, query]).strip()


def widest_query(request: Request) -> str:
    """For a second try. In a hook the file is what is new, and a prompt about something else drowns it out."""
    return (" ".join(paths_of(request)) if request.unasked else "") or plain_query(request)


def sharpened(query: str, hints: Iterable[str]) -> str:
    """The query, followed by the first few hints that it does not name already."""
    new = [hint for hint in hints if hint.casefold() not in query.casefold()][:_MAX_HINTS]
    return f"{query} ({', '.join(new)[:200]})" if new else query


def shared(terms: Iterable[str], text: str) -> int:
    """How many of the terms begin a word of the text, plural and tense aside."""
    spaced = " " + "".join(character if character.isalnum() else " " for character in text.casefold()) + " "
    return sum(needle in spaced for needle in {_needle(term) for term in terms})


def is_about(terms: Sequence[str], text: str) -> bool:
    """Whether the text has more of the terms than chance would give it."""
    return shared(terms, text) >= (1 if len(terms) <= 2 else 2 if len(terms) <= 12 else 3)


def is_on_subject(request: Request, text: str) -> bool:
    """For a hit with no score: whether it is about the query, or names one of the task's files."""
    stems = [path.rpartition("/")[2].partition(".")[0].casefold() for path in paths_of(request)]
    return is_about(request.terms, text) or bool(shared(filter(None, stems), text))


def touches(memory: Memory, paths: Iterable[str]) -> bool:
    """Whether a memory lists one of the root-relative paths, or a file below one. Its own may be absolute."""
    return any(f"/{path}/" in f"/{own}/".replace("\\", "/") for path in paths for own in memory.paths)


def names_a_path(memory: Memory, paths: Sequence[str]) -> bool:
    """Whether a memory lists one of the paths, or its text has one: whole, or its end, such as the file's name."""
    words = (word.rstrip(".") for word in memory.text.translate(_AROUND_PATHS).split())
    named = [f"/{word}" for word in words if "." in word or "/" in word]
    in_text = any(f"/{path}".endswith(name) or f"/{path}/" in f"{name}/" for path in paths for name in named)
    return in_text or touches(memory, paths)


def tag_like(entries: Iterable[str]) -> list[str]:
    """The entries that could be tags, as opposed to phrases and path patterns."""
    return [entry for entry in entries if all(part.isalnum() or part in "_-:." for part in entry)][:20]


def _needle(term: str) -> str:
    if not term.isascii():
        return term  # some scripts have no spaces between words
    if len(term) <= 3:
        return f" {term} "
    term = "".join(character if character.isalnum() else " " for character in term)
    stems = (term.removesuffix(ending) for ending in _ENDINGS if term.endswith(ending))
    return " " + next((stem for stem in stems if len(stem) >= 4), term)
