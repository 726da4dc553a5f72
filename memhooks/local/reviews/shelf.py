"""Reading the index: its notes as memories, which say who wrote what and how the pull request ended."""

from __future__ import annotations

import marshal

from memhooks.core.config import LOCAL
from memhooks.core.questions import Candidate
from memhooks.core.quoting import CUT, cut, inline, share_out, size, token
from memhooks.core.words import words
from memhooks.local import database
from memhooks.local.reviews.index import DESCRIPTION, THREAD, WHOLE
from memhooks_adapters.base import Memory

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from sqlite3 import Connection
    from typing import TypeAlias

    from memhooks.core.repo import Repo
    from memhooks.local.commits.history import History

    Said: TypeAlias = list[tuple[str, str, str]]  # author, role and text

_INSIDERS = ("member", "collaborator", "committer")
_HOOK_BYTES, _ASKED_BYTES, _REASON_BYTES = 1100, 1900, 700
_MOST_COMMENTS = 6
_LONGEST_CODE_LINE = 160
_PATHS_LISTED = 12


class Shelf:
    def __init__(self, repo: Repo, db: Connection, history: Callable[[], History | None], *, unasked: bool) -> None:
        self.repo = repo
        self.db = db
        self._history = history
        self._unasked = unasked
        self._roles: dict[tuple[str, str], str] = {}

    def candidate(self, note: int, score: float | None = None, why: str = "", *, is_whole: bool = False) -> Candidate:
        """With the evidence that holds whatever was asked."""
        query = """SELECT pull, kind, address, time, worth, number, title, code, comments
            FROM notes n JOIN pulls p ON p.id = pull JOIN texts ON note = n.id WHERE n.id = ?"""
        pull, kind, address, time, worth, number, title, code, comments = self.db.execute(query, (note,)).fetchone()
        said = self._said(comments)
        first_words = next((text for _, _, text in said if text), "")
        is_routine = all(role == "bot" for _, role, _ in said)
        if self._unasked:
            said = [comment for comment in said if comment[1] != "bot"]
        lines = [f"Pull request #{number}: {inline(title)}"]
        lines += [f"  | {cut(line, _LONGEST_CODE_LINE)}" for line in code.split("\n") if line]
        lines += _spoken(said, None if is_whole else _HOOK_BYTES if self._unasked else _ASKED_BYTES)
        unmerged, prefix = self._unmerged(pull), self.repo.prefix
        status = unmerged or self._reverted(pull)
        paths = self.db.execute("SELECT name FROM paths WHERE note = ? LIMIT ?", (note, _PATHS_LISTED))
        memory = Memory(
            address,
            "\n".join(lines),
            backend=LOCAL,
            source=address,
            date=database.day_of(time),
            score=score,
            why=why,
            title=inline(title if kind == DESCRIPTION else first_words),
            type="review",
            paths=[name.removeprefix(prefix) for (name,) in paths if name.startswith(prefix)],
            status=status,
        )
        evidence = {
            "review": 1,
            "thread": kind == THREAD,
            "insider": any(role in _INSIDERS for _, role, _ in said),
            "substance": worth,
            "says nothing": not worth,
            "routine": is_routine,
            "rejected": status.startswith(("rejected", "reverted")),
            "still open": status.startswith("open"),
            "told by a commit": kind == DESCRIPTION and self._is_echoed(pull),
        }
        return Candidate(memory, evidence)

    def named(self, id: str) -> Memory | None:
        """By its address, or a pull request by `#12`. That comes with all that was said in it."""
        id = id.encode("utf-8", "replace").decode()
        if id[:1] == "#" and id[1:].isdecimal() and len(id) < 12:
            query = "SELECT n.id, kind, pull FROM pulls p JOIN notes n ON p.id = pull WHERE number = ? AND kind = ?"
            found = self.db.execute(query, (int(id[1:]), DESCRIPTION)).fetchone()
        else:
            found = self.db.execute("SELECT id, kind, pull FROM notes WHERE address = ?", (id,)).fetchone()
        if not found:
            return None
        note, kind, pull = found
        memory = self.candidate(note, is_whole=True).memory
        query = "SELECT id FROM notes WHERE pull = ? AND id != ? ORDER BY time"
        for (other,) in self.db.execute(query, (pull, note)).fetchall() if kind == DESCRIPTION else ():
            part = self.candidate(other, is_whole=True).memory
            place = "".join(f", on {path}" for path in part.paths)
            memory.text += f"\n\n{part.id}, {part.date}{place}\n" + part.text.partition("\n")[2]
        return memory

    def paths_of(self, address: str) -> list[str]:
        """All of them, where a memory lists the first few."""
        query = "SELECT name FROM paths JOIN notes ON notes.id = note WHERE address = ?"
        names, prefix = self.db.execute(query, (address,)), self.repo.prefix
        return [name.removeprefix(prefix) for (name,) in names if name.startswith(prefix)]

    def description_of(self, sha: str) -> int | None:
        """The note of the pull request that a commit came from: a merged one before others, then the narrowest."""
        query = """SELECT n.id, l.pull FROM landings l JOIN pulls p ON p.id = l.pull JOIN notes n ON n.pull = l.pull
            WHERE sha = ? AND kind = ? ORDER BY state != 'merged', part, commits"""
        found = self.db.execute(query, (sha, DESCRIPTION)).fetchall()
        return next((note for note, pull in found if not self._unmerged(pull)), None)

    def commits_landed(self, note: int) -> int:
        """How many of its pull request's own commits are in the clone; none if it was squashed."""
        query = "SELECT count(DISTINCT part) FROM notes JOIN landings USING (pull) WHERE id = ? AND part != ?"
        return int(self.db.execute(query, (note, WHOLE)).fetchone()[0])

    def reason_in(self, note: int, message: str) -> str:
        """The lines that give a description below a commit's message; empty if they would add nothing."""
        query = """SELECT address, worth, title, opening, comments
            FROM notes n JOIN pulls p ON p.id = pull JOIN texts ON note = n.id WHERE n.id = ?"""
        address, worth, title, opening, comments = self.db.execute(query, (note,)).fetchone()
        role = (said := self._said(comments)[:1])[0][1]
        if not worth or opening in " ".join(words(message)) or role == "bot":
            return ""
        if self._unasked and role not in _INSIDERS:
            return ""
        return "\n".join([f"From its pull request, {token(address)}: {inline(title)}", *_spoken(said, _REASON_BYTES)])

    def within(self, paths: Iterable[str]) -> set[int]:
        """The notes on these files, or on any file in these folders."""
        query = "SELECT note FROM paths WHERE name = ? OR name BETWEEN ? AND ?"
        names = map(self.stored_name, paths)
        return {note for name in names for (note,) in self.db.execute(query, (name, f"{name}/", f"{name}0"))}

    def stored_name(self, path: str) -> str:
        return (self.repo.prefix + path).rstrip("/").encode("utf-8", "replace").decode()

    def _said(self, comments: bytes) -> Said:
        return [(author, self._role(author, role), text) for author, role, text in marshal.loads(comments)]

    def _role(self, author: str, role: str) -> str:
        """A forge hides a private membership, so whoever merged, or had their work merged, counts as a committer.

        Anybody can take a login that is a name in the history, so that counts only for a contributor.
        """
        if role not in ("contributor", "outsider") or not author:
            return role
        if (author, role) not in self._roles:
            query = """SELECT EXISTS (SELECT 1 FROM pulls WHERE author = ?1 AND state = 'merged')
                OR EXISTS (SELECT 1 FROM pulls WHERE merged_by = ?1)
                OR (?2 = 'contributor' AND EXISTS (SELECT 1 FROM authors WHERE name = lower(?1)))"""
            self._roles[author, role] = "committer" if self.db.execute(query, (author, role)).fetchone()[0] else role
        return self._roles[author, role]

    def _unmerged(self, pull: int) -> str:
        """Its status if it has not landed."""
        state, commits = self.db.execute("SELECT state, commits FROM pulls WHERE id = ?", (pull,)).fetchone()
        if state != "closed":
            return "open pull request, not merged" if state == "open" else ""
        parts = {part for (part,) in self.db.execute("SELECT part FROM landings WHERE pull = ?", (pull,))}
        if WHOLE in parts or 0 < commits == len(parts):
            return ""
        landed = f", though {len(parts)} of its {commits} commits landed" if parts else ""
        return f"rejected attempt: closed unmerged{landed}"

    def _reverted(self, pull: int) -> str:
        """Its status if the commit that stands for it was reverted, or every one of its own."""
        if not (history := self._history()):
            return ""
        landed = self.db.execute("SELECT sha, part FROM landings WHERE pull = ?", (pull,)).fetchall()
        rows = history.ids_of(sha for sha, _ in landed)
        reverts = [(part, history.reverted_by(rows[sha])) for sha, part in landed if sha in rows]
        is_undone = all(revert for _, revert in reverts)
        revert = next((revert for part, revert in reverts if revert and (is_undone or part == WHOLE)), None)
        return f"reverted by {history.memory(revert).id[:8]}" if revert else ""

    def _is_echoed(self, pull: int) -> bool:
        return bool(self.db.execute("SELECT 1 FROM landings WHERE pull = ? AND echoes", (pull,)).fetchone())


def _spoken(said: Said, room: int | None) -> list[str]:
    """Each comment under its author. Further lines are indented, so that nobody can write in another's name."""
    shown = [*range(len(said))]
    if room and len(said) > _MOST_COMMENTS:
        insider = [at for at in shown if said[at][1] in _INSIDERS][:1]
        shown = sorted({*shown[: _MOST_COMMENTS // 2], *insider, *shown[-_MOST_COMMENTS // 2 :]})
    texts = {at: "\n  ".join(line.rstrip() for line in said[at][2].split("\n") if line.strip()) for at in shown}
    cap = share_out([*map(size, texts.values())], room) if room else database.ALL
    lines = []
    for at, text in texts.items():
        if at and at - 1 not in texts:
            lines.append(CUT.strip())
        lines.append(f"{token(said[at][0] or 'somebody')} ({said[at][1]}): {cut(text, cap)}".rstrip())
    return lines
