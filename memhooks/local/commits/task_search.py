"""The commits that bear on a task: a prompt, and the files or lines being touched."""

from __future__ import annotations

import os
from math import exp, inf

from memhooks.core import prompts, words
from memhooks.core.errors import MemHooksError
from memhooks.core.files import read_bytes
from memhooks.core.quoting import token
from memhooks.local.commits import code_words
from memhooks.local.commits.blame import Blame, blames_of
from memhooks.local.commits.history import BOT, TELLING, evidence_of
from memhooks.local.commits.line_map import MAX_FILE_BYTES
from memhooks.local.commits.phrasing import Phrasing
from memhooks.local.commits.shared_words import SharedWords
from memhooks.local.commits.signals import FILE_COMMITS, SIBLING_COMMITS, Signals, core_of
from memhooks.local.matching import Names, best, discounted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from memhooks.core.event import Span
    from memhooks.core.questions import Candidate
    from memhooks.core.repo import Repo
    from memhooks.local.commits.history import History
    from memhooks.local.matching import WordIndex
    from memhooks.local.source import Sources
    from memhooks_adapters.base import Memory, Request

_MAX_PATHS = 24
_ANCHOR_COMMITS = 30
_MAX_LINE_NAMES = 16
_LINES_NAMED = 12
_NARROW_LINES = 30
_EVEN_ODDS = 2.0
_HOOK_HITS = 120
_FEW_COMMITS = 20
_AHEAD_OF_BUMPS = 3
_AHEAD_OF_LATEST = 6
_LATE_IN_FILE = 0.75  # one of its last four commits
_YOUNG_HISTORY = 1000
_SHORT_HISTORY = 500
_TINY_HISTORY = 100
_RENAMES_SECONDS = 0.5
_USUAL_RARITY = 0.5
_INCIDENTS = ("incident ", "incident.", "incident:", "outage", "postmortem", "post-mortem")


class TaskSearch:
    def __init__(self, sources: Sources, head: str, history: History, index: WordIndex, request: Request) -> None:
        self.is_complete = True  # false while a blame is still running
        self._sources = sources
        self._head = head
        self._history = history
        self._index = index
        self._request = request
        self._paths = dict([*request.paths.items()][:_MAX_PATHS])
        self._on_disk = {path: sources.repo.absolute(path) for path in self._paths}
        said = prompts.without_library_paths(request.query) if request.unasked else request.query
        self._query = sources.query(words.terms(said))
        self._identifiers = prompts.identifiers(request.query)
        self._proper_names = prompts.proper_names(request.query)
        self._shared = SharedWords(said, self._query, index)
        self._phrasing = Phrasing(said, self._query.weights, self._query.unknown)
        self.found = self._gather()

    def candidates(self) -> Iterator[Candidate]:
        """Best first, one of each message."""
        found = self.found
        lengths = [end - start + 1 for spans in self._paths.values() for start, end in spans]
        narrowness = min(_NARROW_LINES * len(lengths) / sum(lengths), 1) if lengths else 0
        odds = found.odds(narrowness)
        self._hold_back_bumps(odds)
        of_task = {
            "young history": self._history.size < _SHORT_HISTORY,
            "tiny history": self._history.size < _TINY_HISTORY,
            "prompt mass": self._query.mass + len(self._query.unknown),
            "narrowness": narrowness,
            "names the file": max((code_words.in_name(path, self._query) for path in self._paths), default=0),
            "best function": found.best_function,
            "among imports": found.import_spans,
        }
        seen = set()
        for commit in self._in_order(odds):
            if (message := (found.rows[commit][2], commit in found.placed)) not in seen:
                seen.update([message, (message[0], False)])
                score = round(1 / (1 + exp((_EVEN_ODDS - odds[commit]) / 2)), 3)
                candidate = self._history.candidate(commit, score, why=found.reasons[commit][1])
                candidate.evidence = self._evidence(commit, candidate.memory) | of_task | {"odds": odds[commit]}
                yield candidate

    def _in_order(self, odds: dict[int, float]) -> list[int]:
        """A hook looks at only a few. A target's latest commits are among them, for one may have been reverted."""
        ranked, rows = best(odds, len(odds)), self.found.rows
        if not self._request.unasked:
            return ranked
        lateness = self.found.signals.get("latest in file", {})
        first = [row for row in ranked if rows[row][0] & TELLING][:_AHEAD_OF_LATEST]
        first += [row for row in lateness if lateness[row] >= _LATE_IN_FILE and row in rows]
        return sorted(ranked, key=lambda row: (not rows[row][0] & TELLING, row not in first))

    def _hold_back_bumps(self, odds: dict[int, float]) -> None:
        """A bump is newer and names the package, yet must not come before a person's word on that package."""
        found, bumps = self.found, odds.keys() & self._history.bumps()
        if not bumps:
            return
        masses = found.signals["words"]
        people = {row: odds[row] for row in odds if found.rows[row][0] & (TELLING | BOT) == TELLING}
        placed = {row: people[row] for row in people.keys() & found.placed} or people
        on_subject = {row: masses[row] for row in placed if row in masses}
        if ahead := best(on_subject, _AHEAD_OF_BUMPS) or best(placed, _AHEAD_OF_BUMPS):
            ceiling = min(odds[row] for row in ahead) - 0.01
            excess = max(max(odds[row] for row in bumps) - ceiling, 0)
            odds.update({row: odds[row] - excess for row in bumps})

    def _evidence(self, commit: int, memory: Memory) -> dict[str, float]:
        found, query = self.found, self._query
        evidence = {name: strengths[commit] for name, strengths in found.signals.items() if commit in strengths}
        mass = discounted(evidence.get("words", 0), found.rows[commit][1])
        in_title = evidence.get("words in subject", 0) * query.mass
        is_pointed_to = "anchor" in evidence or "entity" in evidence
        evidence["backed"] = is_pointed_to or (bool(mass) and self._is_named(commit, memory, bool(in_title)))
        if in_title:
            unshared = {*words.terms(memory.title)} - query.weights.keys()
            evidence["share of subject"] = in_title / (in_title + _USUAL_RARITY * len(unshared))
        evidence["reverted"] = bool(memory.status)
        evidence["incident"] = any(map(memory.text.lower().__contains__, _INCIDENTS))
        evidence["latest of a target"] = evidence.get("latest in file", 0) >= _LATE_IN_FILE
        evidence["characters"] = len(memory.text)
        if self._request.unasked:
            evidence |= self._phrasing.evidence(memory) | (self._shared.evidence(commit, memory) if mass else {})
        evidence["placed"] = commit in found.placed
        evidence["busy file"] = len(found.placed) > _FEW_COMMITS
        return evidence | evidence_of(found.rows[commit][0]) | query.evidence(self._index, commit, mass, in_title)

    def _is_named(self, commit: int, memory: Memory, in_title: bool) -> bool:
        """Whether a word that it shares with the prompt is an identifier, a proper name or a part of its paths."""
        shared = self._query.terms_in(self._index, commit)
        if not self._identifiers.isdisjoint(shared):
            return True
        if (in_title or self._history.size < _YOUNG_HISTORY) and not self._proper_names.isdisjoint(shared):
            return True
        # Some file of any large commit shares a word with any prompt, so paths back only the subject.
        return in_title and not set(shared).isdisjoint(words.terms(" ".join(memory.paths)))

    def _gather(self) -> Signals:
        history, request = self._history, self._request
        found = Signals(history, len(self._paths))
        self._follow_staged_renames()
        touching = {path: history.touching_with_few_bumps(path, FILE_COMMITS) for path in self._paths}
        blames = self._blames(touching)
        line_names: list[str] = []
        for path, commits in touching.items():
            if (blame := blames.get(path)) and blame.owners:
                line_names += self._add_blame(found, path, blame)
                names = self._sources.earlier_paths[path] = [name for name in blame.names if name != path]
                earlier = [c for name in names for c in history.touching(name, FILE_COMMITS)]
                commits = sorted({*commits, *earlier}, reverse=True)[:FILE_COMMITS]
            elif commits and request.unasked:
                self._add_unblamed(found, path)
            found.add_file_history(path, commits)
            # A directory's history is too wide to be relevant as such, unless somebody asks for it.
            if not (request.unasked and os.path.isdir(self._on_disk[path])):
                found.placed.update(commits)
            for sibling in history.siblings(path):
                if sibling not in touching:
                    found.add_sibling(sibling, history.touching(sibling, SIBLING_COMMITS))
        unasked_names = [name for name in words.unique(line_names) if name not in self._query.weights]
        found.add_line_names(self._sources.query(unasked_names[:_MAX_LINE_NAMES]).masses(self._index))
        for anchor in request.anchors:
            found.add_anchor(anchor, history.touching(anchor, _ANCHOR_COMMITS))
        found.add_names("entity", Names(request.entities, self._index).by_row)
        found.add_names("tag", Names(request.tags, self._index).by_row)
        found.add_merges()
        found.add_message_words(self._query, self._index)
        found.add_commits_own()
        return found

    def _follow_staged_renames(self) -> None:
        """A file that was moved since HEAD has its history under its old name."""
        new = [
            path for path, file in self._on_disk.items() if not self._history.touching(path, 1) and os.path.isfile(file)
        ]
        if new:
            for path, earlier in _staged_renames(self._sources.repo).items():
                if path in new:
                    self._sources.earlier_paths[path] = [earlier]
                    self._paths[earlier], self._on_disk[earlier] = self._paths.pop(path), self._on_disk.pop(path)

    def _blames(self, touching: dict[str, list[int]]) -> dict[str, Blame]:
        sources, history = self._sources, self._history
        versions = {
            path: history.version_of(commits) if history.is_current else self._head
            for path, commits in touching.items()
            if commits and not os.path.isdir(self._on_disk[path])
        }
        blames = blames_of(sources.repo, self._head, versions, self._request.timeout if sources.unasked else None)
        self.is_complete = len(blames) == len(versions)
        return blames

    def _add_unblamed(self, found: Signals, path: str) -> None:
        """Until its blame is ready, a file's text still shows whether it bears on the task."""
        try:
            text = read_bytes(self._on_disk[path], MAX_FILE_BYTES)
        except (OSError, MemHooksError):
            return
        lines = [*map(bytes.strip, text.split(b"\n"))]
        found.add_functions((), lines, code_words.hits_of(text, self._query, _HOOK_HITS), ())

    def _add_blame(self, found: Signals, path: str, blame: Blame) -> list[str]:
        """Add what one file's lines show, and return the identifiers in its target lines."""
        ids = self._history.ids_of(blame.hashes)
        owners = [*map([ids.get(sha, 0) for sha in blame.hashes].__getitem__, blame.owners)]
        hits = code_words.hits_of(blame.text, self._query, _HOOK_HITS if self._sources.unasked else inf)
        found.add_code_words(path, owners, hits)
        asked, lines = self._paths[path], blame.lines
        spans = blame.locate(self._on_disk[path], asked) if asked else []
        if self._request.unasked:
            found.add_functions(owners, lines, hits, spans)
        if not asked:
            return []
        found.add_lines(_label(path, asked), owners, spans)
        code = (b" ".join(lines[slice(*core_of(*span))][:_LINES_NAMED]).decode(errors="replace") for span in spans)
        return [name for text in code for name in sorted(prompts.identifiers(text[:2000]))]


def _staged_renames(repo: Repo) -> dict[str, str]:
    """Each moved file's name at HEAD, by its new name; none if git cannot say quickly."""
    from memhooks.core import git

    options = ("--cached", "--relative", "--find-renames", "--diff-filter=R", "--name-status", "-z")
    try:
        fields = git.text(repo, "diff-index", *options, "HEAD", "--", timeout=_RENAMES_SECONDS).split("\0")
    except git.GitError:
        return {}
    return dict(zip(fields[2::3], fields[1::3], strict=True))


def _label(path: str, spans: Sequence[Span]) -> str:
    return f"{token(path)}:" + ",".join(f"{start}-{end}" for start, end in spans[:2]) + ("…" if len(spans) > 2 else "")
