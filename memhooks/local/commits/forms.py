"""The lines of a project's pull request forms: those in its templates, and those that many descriptions repeat."""

import re
from collections import Counter
from sqlite3 import Connection

from memhooks.core import git
from memhooks.core.repo import Repo
from memhooks.local.commits.cleaning import form_line

TEMPLATE = re.compile(rb"(?i)(?:\.\w+/|docs/)?(?:pull|merge)_request_templates?(?:\.\w+|/.+)?")
_HAS_SECTIONS = re.compile(r"\n(?:#{1,6} |\*\*[^*\n]+\*\*:?\n|[-*] \[[ xX]\])")
_REPEATS = 5
_SHORTEST_REPEATED = 20


class Forms:
    def __init__(self, repo: Repo, db: Connection) -> None:
        self._repo = repo
        self._db = db
        self.lines = self._known()

    def learn(self, templates: list[tuple[str, bytes]], descriptions: dict[int, str]) -> None:
        """`templates` has a commit and a path for each new version of one; `descriptions`, one text for each title."""
        seen: Counter[str] = Counter()
        for text in filter(_HAS_SECTIONS.search, descriptions.values()):
            # An organisation can keep one form for all its projects, in none of them.
            prose = "".join(text.split("```")[::2]).split("\n")[1:]
            seen.update({form_line(line) for line in prose if len(line) >= _SHORTEST_REPEATED and "-by: " not in line})
        if templates:
            seen.update(dict.fromkeys(map(form_line, self._read(templates).splitlines()), _REPEATS))
        if seen:
            query = "INSERT INTO form_lines VALUES (?, ?) ON CONFLICT DO UPDATE SET seen = seen + excluded.seen"
            self._db.executemany(query, (row for row in seen.items() if any(map(str.isalpha, row[0]))))
            self.lines = self._known()

    def is_in(self, text: str) -> bool:
        lines = self.lines
        return bool(lines) and ("] " in text or not lines.isdisjoint(map(str.strip, text.split("\n"))))

    def _known(self) -> set[str]:
        return {line for (line,) in self._db.execute("SELECT line FROM form_lines WHERE seen >= ?", (_REPEATS,))}

    def _read(self, templates: list[tuple[str, bytes]]) -> str:
        names = b"".join(b"%s:%s\n" % (sha.encode(), path) for sha, path in templates)
        try:
            return git.run(self._repo, "cat-file", "--batch=", stdin=names).decode(errors="replace")
        except git.GitError:  # a clone without old blobs
            return ""
