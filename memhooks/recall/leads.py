"""From a bug report to the code: the lines that print its error text, or that define what it names."""

from __future__ import annotations

import time

from memhooks.core import prompts, words
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.event import Span
    from memhooks.core.repo import Repo
    from memhooks.recall.scene import Scene

_SYMPTOMS = frozenset(
    """broke broken bug crash crashed crashes deadlock error errors exception fail failed failing fails failure fatal
    hang hangs leak leaks panic panics refused regression segfault stuck throws traceback warning wrong""".split()  # noqa: SIM905
)
_QUOTES = str.maketrans(dict.fromkeys("`“”", '"'))
_BREAKS = str.maketrans(dict.fromkeys(':"()[]{}=;', "\n"))
_DEFINERS = frozenset(("def", "func", "fn", "fun", "function", "class", "type", "struct", "const", "define"))
_DATA_FILES = (".po", ".json", ".lock", ".min.js")
_PHRASE_WORDS, _MOST_PHRASES, _MOST_NAMES = 3, 6, 3
_MOST_PLACES_OF_ONE, _MOST_FILES = 2, 2
_LINES_BEFORE, _LINES_AFTER, _LINES_OF_BODY = 6, 3, 20
_SHARE_OF_TIME = 0.25
_MOST_BYTES = 1 << 20


def follow_leads(scene: Scene, prompt: str, deadline: float) -> None:
    """Put the places in play as if the prompt had named them, so that every source is asked about them."""
    seconds = (deadline - time.monotonic()) * _SHARE_OF_TIME
    for path, spans in leads_of(scene.repo, prompts.cleaned(prompt), seconds).items():
        scene.paths[path] = spans
        scene.add_route(path)


def leads_of(repo: Repo, prompt: str, seconds: float | None = None) -> dict[str, list[Span]]:
    """The few places that a report points to. Any other prompt has none, and costs no search."""
    if not repo.git_dir or _SYMPTOMS.isdisjoint(words.terms(prompt)):
        return {}
    phrases = _error_phrases(prompt)
    names = [name for name in words.unique(words.names(prompt)) if _is_identifier(name)][:_MOST_NAMES]
    lines = _lines_holding(repo, [*phrases, *names], seconds) if phrases or names else []
    leads: dict[str, list[Span]] = {}
    for needle in (*phrases, *names):
        if needle in phrases:
            places = [(path, at - _LINES_BEFORE, at + _LINES_AFTER) for path, at, text in lines if needle in text]
        else:
            places = [(path, at, at + _LINES_OF_BODY) for path, at, text in lines if _defines(text, needle)]
        for path, start, end in places if len(places) <= _MOST_PLACES_OF_ONE else ():
            leads.setdefault(path, []).append((max(start, 1), end))
    return {path: _within_file(repo, path, spans) for path, spans in [*leads.items()][:_MOST_FILES]}


def _within_file(repo: Repo, path: str, spans: list[Span]) -> list[Span]:
    try:
        last = len(read_bytes(repo.absolute(path), _MOST_BYTES).splitlines())
    except (OSError, MemHooksError):
        return sorted({*spans})
    return sorted({(start, min(end, last)) for start, end in spans})


def _error_phrases(prompt: str) -> list[str]:
    """Runs of plain words in quotes or after a colon. What a program fills in, such as a number or a path, ends one."""
    spaced = f" {prompt} ".replace(" '", ' "').replace("' ", '" ').translate(_QUOTES)
    messages = [*spaced.split('"')[1::2], *(line.partition(": ")[2] for line in prompt.split("\n"))]
    phrases = []
    for part in "\n".join(messages).translate(_BREAKS).split("\n"):
        marked = (
            word if word.rstrip(".,").replace("'", "").replace("-", "").isalpha() else "\n" for word in part.split()
        )
        phrases += [run.strip(" .,") for run in " ".join(marked).split("\n") if len(run.split()) >= _PHRASE_WORDS]
    return words.unique(phrases)[:_MOST_PHRASES]


def _is_identifier(name: str) -> bool:
    return len(words.terms(name)) > 2 and bool(prompts.identifiers(name)) and not name.endswith(("Error", "Exception"))


def _defines(line: str, name: str) -> bool:
    """After a word that defines, or as C has it: at the margin, before a bracket, and with no semicolon."""
    if name not in (own := words.names(line)):
        return False
    before = own[: own.index(name)]
    is_method = line.startswith("func (") and f") {name}(" in line
    is_c = line[0].isalpha() and "(" not in line.partition(f"{name}(")[0] and line.rstrip()[-1] in "),{"
    return is_method or bool(before and before[-1] in _DEFINERS) or (is_c and f"{name}(" in line)


def _lines_holding(repo: Repo, needles: list[str], seconds: float | None) -> list[tuple[str, int, str]]:
    """In tracked code but for tests; none if git cannot say in time."""
    from memhooks.core import git

    patterns = [part for needle in needles for part in ("-e", needle)]
    try:
        found = git.text(repo, "grep", "-FInz", *patterns, timeout=seconds)
    except git.GitError:  # also where nothing matches
        return []
    rows = [row for line in found.split("\n") if len(row := line.split("\0")) == 3]
    return [(path, int(at), text) for path, at, text in rows if words.is_code(path) and not path.endswith(_DATA_FILES)]
