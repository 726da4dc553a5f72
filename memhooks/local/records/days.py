"""The day of a record: from its words, its name, or git. A file's own time is only that of the clone."""

import re

from memhooks.core import git
from memhooks.core.repo import Repo
from memhooks.local.database import day_of

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH, _DAY = r"(?P<month>0?[1-9]|1[0-2])", r"(?P<day>0?[1-9]|[12]\d|3[01])"
_MONTH_NAME = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?<!\d)(?P<year>\d{{4}})[-/.]{_MONTH}[-/.]{_DAY}(?!\d)",
        r"^(?P<year>20\d\d)(?P<month>0[1-9]|1[0-2])(?P<day>0[1-9]|[12]\d|3[01])(?!\d)",
        rf"\b{_DAY}(?:st|nd|rd|th)?[ -]{_MONTH_NAME},?[ -](?P<year>\d{{4}})",
        rf"\b{_MONTH_NAME} {_DAY}(?:st|nd|rd|th)?,? (?P<year>\d{{4}})",
        rf"\b{_DAY}\.{_MONTH}\.(?P<year>\d{{4}})",
    )
]
_MOVES_FOLLOWED = 3
_PATHS_AT_ONCE = 200


def day_in(text: str) -> str:
    for form in _FORMS:
        if found := form.search(text):
            month = found["month"] if found["month"].isdigit() else _MONTHS.index(found["month"].lower()) + 1
            return f"{found['year']}-{month:0>2}-{found['day']:0>2}"
    return ""


def committed(repo: Repo, decisions: list[str], notes: list[str], timeout: float | None) -> dict[str, str]:
    """For tracked files: the day that a decision was added, and that a note last changed, unless it is edited now."""
    if not (repo.git_dir and (decisions or notes) and repo.head()):
        return {}
    tracked = set(_listed(repo, ("ls-files", "-z"), [*decisions, *notes], timeout))
    edited = set(_listed(repo, ("diff", "--name-only", "--relative", "-z", "HEAD"), [*tracked & {*notes}], timeout))
    last = _commits(repo, [*tracked & {*notes} - edited], "AM", timeout)
    days = {path: day for path, (_, day) in last.items()}
    names = {path: path for path in tracked & {*decisions}}  # each one's earliest name so far
    for _ in range(_MOVES_FOLLOWED + 1):
        added = _commits(repo, [*names.values()], "A", timeout)
        days |= {path: added[name][1] for path, name in names.items() if name in added}
        moved = _moves(repo, {commit for commit, _ in added.values()}, timeout)
        names = {path: moved[name] for path, name in names.items() if name in moved}
    return days


def _listed(repo: Repo, command: tuple[str, ...], paths: list[str], timeout: float | None) -> list[str]:
    parts = (map(git.literal, paths[start : start + _PATHS_AT_ONCE]) for start in range(0, len(paths), _PATHS_AT_ONCE))
    return [name for part in parts for name in git.text(repo, *command, "--", *part, timeout=timeout).split("\0")]


def _commits(repo: Repo, paths: list[str], changes: str, timeout: float | None) -> dict[str, tuple[str, str]]:
    """The hash and day of the newest commit that made such a change to each."""
    command = ("log", "--format=/%H %at", "--name-only", "--relative", "--no-renames", f"--diff-filter={changes}", "-z")
    found: dict[str, tuple[str, str]] = {}
    commit = ("", "")
    for item in filter(None, _listed(repo, command, paths, timeout)):
        if item.startswith("/"):  # which no path does
            sha, _, seconds = item[1:].partition(" ")
            commit = sha, day_of(int(seconds or 0) % 2**35)
        else:
            found.setdefault(item.removeprefix("\n"), commit)
    return found


def _moves(repo: Repo, commits: set[str], timeout: float | None) -> dict[str, str]:
    """Old names by new ones."""
    if not commits:
        return {}
    command = ("diff-tree", "--stdin", "--no-commit-id", "-r", "--relative", "-M", "--diff-filter=R", "--name-status")
    listed = "".join(f"{commit}\n" for commit in commits).encode()
    # A clone without old blobs cannot tell, and fails.
    output = git.run(repo, *command, "-z", stdin=listed, ok=(0, 128), timeout=timeout)
    fields = output.decode("utf-8", "surrogateescape").split("\0")
    return dict(zip(fields[2::3], fields[1::3], strict=False))
