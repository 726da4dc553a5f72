"""The tests that a commit added, whose names say what a terse message does not."""

from __future__ import annotations

from memhooks.core import words
from memhooks.core.quoting import inline
from memhooks.core.redact import scrub

TYPE_CHECKING = False
if TYPE_CHECKING:
    from memhooks.core.repo import Repo
    from memhooks_adapters.base import Memory

_MOST_TESTS, _MOST_FILES, _NAME_BYTES = 3, 4, 100
_DEFINERS = ("def", "func", "fn", "fun", "void", "async")
_CALLS = ("it(", "test(", "it ", "test ")


def added_by(repo: Repo, commit: Memory, seconds: float) -> list[str]:
    """Their names, or else those of its new test files. None if git cannot say in time."""
    if not (paths := [*filter(words.is_test, commit.paths)][:_MOST_FILES]):
        return []
    from memhooks.core import git

    try:
        diff = git.text(repo, "show", "--format=", "--unified=0", commit.id, "--", *paths, timeout=seconds)
    except git.GitError:
        return []
    lines = diff.split("\n")
    added, removed = ([_name_in(line[1:].strip()) for line in lines if line[:1] == sign] for sign in "+-")
    names = [name for name in words.unique(added) if name and name not in removed]
    new_files = [path for path in paths if f"--- /dev/null\n+++ b/{repo.prefix}{path}\n" in diff]
    return [inline(scrub(name), _NAME_BYTES) for name in (names or new_files)[:_MOST_TESTS]]


def _name_in(line: str) -> str:
    if line.startswith(_CALLS):
        rest = line.removeprefix("it").removeprefix("test")[1:]
        return rest[1:].partition(rest[0])[0] if rest.startswith(("'", '"', "`")) else ""
    *before, name = words.names(line.partition("(")[0]) or [""]
    return name if before and before[-1] in _DEFINERS and name.lower().startswith("test") else ""
