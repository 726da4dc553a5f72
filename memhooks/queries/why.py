"""The story of some lines: the commits that made them, and what was said of them in conversations and reviews."""

import os
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

from memhooks.core import git, words
from memhooks.core.credentials import credential_spans
from memhooks.core.errors import UsageError
from memhooks.core.files import read_bytes
from memhooks.core.questions import is_commit
from memhooks.core.quoting import CUT, cut, inline, quote, share_out, size, token, without_sign_offs
from memhooks.core.redact import printable, private_spans, scrub
from memhooks.core.repo import Repo
from memhooks.local import database
from memhooks.local.backend import LocalBackend
from memhooks.local.commits.history import History, shallow_boundary
from memhooks.local.commits.line_map import MAX_FILE_BYTES
from memhooks.local.conversations import index, marks
from memhooks.local.conversations.rejections import rejected_in
from memhooks.local.source import Sources
from memhooks.queries import listing
from memhooks.queries.scenes import nearest_path, scene_for
from memhooks.queries.trail import MOST_STEPS, UNCOMMITTED, Step, Trail
from memhooks.routing.exclude import Excludes
from memhooks_adapters.base import Memory

_LINES_SHOWN = 4
_LINE_BYTES = 160
_TEXT_BYTES = 3600
_LEAST_ENTRY_BYTES = 350
_FIRM_TIE = 0.7
_CODE_NAME = re.compile(r"\w*(?:\w_|[a-z][A-Z]|[A-Z]{4})\w*|\w{4,}(?=\()")


@dataclass
class Entry:
    """`memory.why` says what it has to do with the lines."""

    memory: Memory
    time: float
    change: list[str] = field(default_factory=list)  # a few of the lines, as in a diff
    is_brief: bool = False  # it left their words as they were, so its subject is enough

    @property
    def heading(self) -> str:
        memory = self.memory
        name = f"{memory.type} {token(listing.ref_of(memory))}" if memory.id else "not committed yet"
        status = f" [{inline(memory.status)}]" if memory.status else ""
        return f"{memory.date or 'now':<10}  {name}{status}: {memory.why}"

    @property
    def text(self) -> str:
        memory = self.memory
        text = memory.title if self.is_brief else without_sign_offs(memory.text) if is_commit(memory) else memory.text
        is_cut = is_commit(memory) and text.strip() != memory.text.strip()
        return cut(printable(text).strip() + CUT * is_cut, _TEXT_BYTES)


@dataclass
class Story:
    path: str
    span: tuple[int, int]
    code: list[str]
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # in our own words

    def text(self, room: int | None = None) -> str:
        """Where `room` is short, long texts are cut evenly, and then the middle of the story is left out."""
        start, end = self.span
        opening = f"{token(self.path)}:{start}{f'-{end}' * (end > start)}, oldest first\n" + quote("\n".join(self.code))
        notes, entries = [*self.notes], self.entries
        if room and len(entries) > (most := room // _LEAST_ENTRY_BYTES):
            notes.append(f"{len(entries) - most} entries after the first did not fit; ask about fewer lines.")
            entries = [entries[0], *entries[1 - most :]]
        closing_notes = "\n".join(f"Note: {line}" for line in notes)
        bodies = [quote("\n".join(filter(None, [one.text, *(f"    {x}" for x in one.change)]))) for one in entries]
        if room:
            left = room - size(opening + closing_notes) - sum(size(one.heading) + 4 for one in entries)
            cap = share_out([*map(size, bodies)], left)
            bodies = [cut(body, cap) for body in bodies]
        told = (f"{one.heading}\n{body}" for one, body in zip(entries, bodies, strict=True))
        return "\n\n".join(filter(None, [opening, *told, closing_notes]))

    def as_json(self) -> dict[str, Any]:
        entries = [
            {"ref": listing.ref_of(one.memory), **one.memory.fields(), "excerpt": one.text, "change": one.change}
            for one in self.entries
        ]
        place = {"path": self.path, "start": self.span[0], "end": self.span[1]}
        return place | {"code": self.code, "memories": entries, "notes": self.notes}


def story_of(argument: str, cwd: str) -> Story:
    """For `PATH[:START[-END]]`, as the working file counts its lines."""
    scene = scene_for("", [argument], cwd)
    repo, (path, spans) = scene.repo, next(iter(scene.paths.items()))
    if not repo.git_dir:
        raise UsageError(f"{repo.root} is not in a git repository, so its lines have no history")
    text = _lines_of(repo, path)
    start, end = spans[0] if spans else (1, len(text))
    if start > len(text):
        raise UsageError(f"{path} has {len(text) or 'no'} line{'s' * (len(text) != 1)}, so there is no line {start}")
    story = Story(path, (start, min(end, len(text))), _shown(text[start - 1 : end], "", 2 * _LINES_SHOWN))
    if end > len(text):
        story.notes.append(f"the file ends at line {len(text)}.")
    with closing(LocalBackend(repo, scene.settings)) as local:
        entries, notes = local.read(lambda sources: _Research(sources, story, text).findings())
    excludes = Excludes([item.text for route in scene.routes.values() for item in route.exclude])
    story.entries = [one for one in entries if not excludes.covers(one.memory)]
    story.notes += notes + [f"{len(entries) - len(story.entries)} left out by `exclude`."] * (entries != story.entries)
    if _meets_a_secret(text, *story.span):
        story.code = [CUT.strip()]
        for entry in story.entries:
            entry.change = []
        story.notes.append("the lines are not shown, since some are in a <private> span or a key.")
    return story


def _meets_a_secret(lines: list[bytes], start: int, end: int) -> bool:
    """One of several lines: a part of it, here or in a commit, could not be known for what it is."""
    text = "\n".join(_decoded(lines))
    spans = [span for span in (*private_spans(text), *credential_spans(text)) if "\n" in text[slice(*span)]]
    return any(text.count("\n", 0, first) < end and text.count("\n", 0, last) + 1 >= start for first, last in spans)


def _lines_of(repo: Repo, path: str) -> list[bytes]:
    file = repo.absolute(path)
    if os.path.isdir(file):
        raise UsageError(f"{path or '.'} is a directory; name a file and its lines, as in src/app.py:40-60")
    if not os.path.exists(file):
        tracked = git.text(repo, "ls-files", "-z").split("\0")
        if path in tracked:
            raise UsageError(f"{path} is not in the work tree now; restore it with git to ask about its lines")
        if os.path.isfile(repo.absolute(name := path.rpartition(":")[0])):
            raise UsageError(f"{path}: write the lines as {name}:40 or {name}:40-60")
        guess = nearest_path(path, tracked)
        raise UsageError(f"there is no file {path}" + f"; did you mean {guess}?" * bool(guess))
    data = read_bytes(file, MAX_FILE_BYTES)
    if b"\0" in data[:8000]:
        raise UsageError(f"{path} is a binary file, which has no lines")
    return data.removesuffix(b"\n").split(b"\n") if data else []


class _Research:
    def __init__(self, sources: Sources, story: Story, text: list[bytes]) -> None:
        self._sources, self._repo = sources, sources.repo
        self._path, self._span, self._text = story.path, story.span, text
        self._history: History | None = sources.by_name["commits"].history
        self._steps: dict[str, Step] = {}
        self._notes: list[str] = []
        self._reverts: dict[int, list[int]] = {}
        for earlier, later in self._history.links(reverts=True) if self._history else ():
            self._reverts.setdefault(later, []).append(earlier)

    def findings(self) -> tuple[list[Entry], list[str]]:
        """What was said comes before a commit of the same moment, since it led to it."""
        commits = self._commits()
        found = [*self._conversations(), *self._reviews(commits), *commits]
        return sorted(found, key=lambda entry: entry.time), self._notes

    def _follow(self, head: str) -> None:
        trail = Trail(self._repo, self._reverted)
        try:
            trail.follow(head, self._path, self._text, set(range(self._span[0], self._span[1] + 1)))
        except git.GitError:
            if not git.text(self._repo, "config", "--get-regexp", r"\.promisor$", ok=(0, 1)):
                raise
            self._notes.append("this clone is partial, and lacks the past of these lines; clone with no filter.")
        if trail.is_cut:
            self._notes.append(f"only {MOST_STEPS} commits were followed; ask about fewer lines to go further back.")
        edge = shallow_boundary(self._repo).split()
        self._steps = {sha: step for sha, step in trail.steps.items() if sha not in edge}
        if len(self._steps) < len(trail.steps):
            self._notes.append("these lines are older than this shallow clone's history; run `git fetch --unshallow`.")

    def _reverted(self, sha: str) -> list[str]:
        history = self._history
        commit = history and sha and history.find(sha)
        return [history.memory(one).id for one in self._reverts.get(commit, ())] if history and commit else []

    def _commits(self) -> list[Entry]:
        """A revert and what it reverts are told together, even if only one of them shows in the lines."""
        if not ((history := self._history) and (head := self._repo.head())):
            self._notes.append("this repository has no commits yet.")
            return []
        self._follow(head)
        steps = {commit: self._steps[sha] for sha, commit in history.ids_of(self._steps).items()}
        of_substance = {commit for commit, step in steps.items() if step.added or step.removed}
        partners = {one for commit in of_substance for one in self._reverts.get(commit, ()) if history.reaches(one)}
        partners |= {*filter(None, map(history.reverted_by, of_substance))}
        entries = []
        for commit in sorted({*steps, *partners}):
            memory, step = history.memory(commit), steps.get(commit)
            undone = ", ".join(sha[:8] for sha in self._reverted(memory.id))
            memory.why = f"reverts {undone}" if undone else _deed(step) if step else "an attempt that was taken back"
            is_brief = bool(step) and commit not in of_substance and not undone
            entries.append(Entry(memory, history.time_of(commit), _change(step) if step else [], is_brief))
        if step := self._steps.get(UNCOMMITTED):
            memory = Memory("", "", source="work tree", type="uncommitted", why=_deed(step))
            entries.append(Entry(memory, float("inf"), _change(step)))
        return entries

    def _reviews(self, commits: list[Entry]) -> Iterator[Entry]:
        reviews = self._sources.by_name["reviews"]
        if not reviews.shelf:
            return
        found = {one.memory.id: one for one in reviews.threads_about(self._path, [self._span])}
        landed: dict[str, float] = {}
        for entry in commits:
            pull = entry.memory.id and not entry.is_brief and reviews.pull_request_of(entry.memory.id)
            if pull and pull.memory.id not in found:
                pull.memory.why = f"the pull request of {entry.memory.id[:8]}"
                found[pull.memory.id], landed[pull.memory.id] = pull, entry.time
        query = "SELECT time FROM notes WHERE address = ?"
        times = {address: reviews.shelf.db.execute(query, (address,)).fetchone()[0] for address in found}
        born = min([*(times[one] for one in landed), *(entry.time for entry in commits[:1])], default=0)
        for address, one in found.items():
            # A thread from before the lines, on code that is gone, was about whatever stood in their place.
            if not one.evidence["routine"] and ((time := times[address]) >= born or one.evidence.get("stands", True)):
                yield Entry(one.memory, min(time, landed.get(address, time)), is_brief=not one.evidence["substance"])

    def _conversations(self) -> Iterator[Entry]:
        """Those that wrote a form of the lines, rejected one, or decided something of a name in them."""
        if not (shelf := self._sources.by_name["conversations"].shelf):
            return
        start, end = self._span
        steps = self._steps.values()
        paths = {self._path, *(name for step in steps for name in (step.path, step.renamed_from, *step.sources))} - {""}
        now, rest = _decoded(self._text[start - 1 : end]), _decoded(self._text[: start - 1] + self._text[end:])
        earlier = _decoded([line for step in steps for line in step.added + step.removed])
        current = marks.of_code(now)
        # A line that the rest of the file has too could have been written there.
        wanted = (current.keys() | marks.of_code(earlier).keys()) - marks.of_code(rest).keys()
        names = _names_in(now)
        reasons: dict[int, str] = {}
        tied = {row for row, _, weight in shelf.bound("path", paths) if weight >= _FIRM_TIE}
        for row, name, _ in shelf.bound("name", {name for name in names if _is_at_home(names[name], now, rest)}):
            decides = row in tied and shelf.facts([row])[row].decides >= index.ROUTINE
            if decides and names[name] in words.names(shelf.memory(row).title):  # in the user's own words
                reasons[row] = f"said about {token(names[name])}"
        query = f"SELECT mark, excerpt, path FROM lines WHERE mark IN {database.id_list(wanted)}"
        for mark, row, path in sorted(shelf.db.execute(query), key=lambda found: found[0] in current):
            if path in paths:
                reasons[row] = "wrote these lines" if mark in current else "an earlier form of these lines came from it"
        facts = shelf.facts(reasons)
        found = {
            facts[row].id: Entry(shelf.memory(row, why=why, paths=paths), facts[row].time)
            for row, why in reasons.items()
        }
        for one in (one for path in sorted(paths) for one in rejected_in(self._sources, path)):
            if wanted & marks.of_code(one.lines).keys():
                one.memory.why = "rejected an edit with these lines"
                found.setdefault(one.memory.id, Entry(one.memory, one.time))
        yield from found.values()


def _names_in(lines: list[str]) -> dict[str, str]:
    """Identifiers, by the form in which the index of conversations has them."""
    return {name.replace("_", "").casefold(): name for line in lines for name in _CODE_NAME.findall(line[:400])}


def _is_at_home(name: str, lines: list[str], rest: list[str]) -> bool:
    """What is said of a name that the whole file uses is not about these lines."""
    here, elsewhere = (sum(name in line and name in words.names(line) for line in part) for part in (lines, rest))
    return elsewhere <= 2 * here


def _deed(step: Step) -> str:
    deeds = [f"renamed the file from {token(step.renamed_from)}"] * bool(step.renamed_from)
    for path in step.sources[:2]:
        deeds.append(
            "moved them " + ("in the file" if path in (step.path, step.renamed_from) else f"from {token(path)}")
        )
    if step.added or step.removed:
        deeds.append(
            "changed them" if step.added and step.removed else "added lines" if step.added else "removed lines"
        )
    return " and ".join(deeds) or "reformatted them"


def _change(step: Step) -> list[str]:
    return _shown(step.removed, "- ", _LINES_SHOWN) + _shown(step.added, "+ ", _LINES_SHOWN)


def _shown(lines: list[bytes], mark: str, most: int) -> list[str]:
    """History may hold a secret that the file has lost."""
    kept = [line.strip() if mark else line.rstrip() for line in scrub("\n".join(_decoded(lines))).split("\n")]
    kept = [*filter(None, kept)]
    return [mark + cut(printable(line), _LINE_BYTES) for line in kept[:most]] + [mark + CUT.strip()] * (
        len(kept) > most
    )


def _decoded(lines: list[bytes]) -> list[str]:
    return [line.decode(errors="replace") for line in lines]
