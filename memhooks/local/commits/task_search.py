"""The commits that bear on a task: a prompt, and the files or lines being touched."""

from __future__ import annotations

import os
from math import exp, inf

from memhooks.core import words
from memhooks.local import ranking, relevance, traits
from memhooks.local.commits.blame import Blame, blames_of
from memhooks.local.commits.signals import FILE_COMMITS, SIBLING_COMMITS, Evidence, core_of
from memhooks.local.matching import Names, best

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from memhooks.core.event import Span
    from memhooks.local.commits.history import History
    from memhooks.local.matching import WordIndex
    from memhooks.local.sources import Sources
    from memhooks_adapters.base import Memory, Request

_MAX_PATHS = 24
_ANCHOR_COMMITS = 30
_MAX_LINE_NAMES = 16
_LINES_NAMED = 12
_CONSIDERED = 60
_NARROW_LINES = 30
# A hook leaves out what is this much less likely than the best, in log-odds.
_HOOK_MARGIN = 2.6
_EVEN_ODDS = 2.0
_RARE_NAME = 0.7
_HOOK_HITS = 120
_FEW_COMMITS = 20
_YOUNG_HISTORY = 1000
# The signals that tie a commit to this task rather than to any task in its file, and how strong each must be.
_TIES = {
    "words": 0.5,
    "wrote the words": 0.25,
    "near the lines": 0.01,
    "cited by the lines": 1,
    "names the lines": _RARE_NAME,
    "entity": 1,
}


class TaskSearch:
    def __init__(self, sources: Sources, history: History, index: WordIndex, request: Request) -> None:
        self.is_complete = True  # false while a blame is still running
        self._sources = sources
        self._history = history
        self._index = index
        self._request = request
        self._paths = dict([*request.paths.items()][:_MAX_PATHS])
        self._on_disk = {path: sources.repo.absolute(path) for path in self._paths}
        self._query = sources.query(words.terms(request.query))
        self.evidence = self._gather()

    def memories(self) -> list[Memory]:
        """Best first, one of each message."""
        evidence, unasked = self.evidence, self._request.unasked
        lengths = [end - start + 1 for spans in self._paths.values() for start, end in spans]
        scores = ranking.scores(evidence, min(_NARROW_LINES * len(lengths) / sum(lengths), 1) if lengths else 0)
        if unasked:
            scores = {commit: score for commit, score in scores.items() if evidence.rows[commit][0] & traits.TELLING}
        # In a busy file, having touched it is true of too many commits for a hook to offer more than the best.
        is_busy = unasked and len(evidence.placed) > _FEW_COMMITS
        found: dict[int, Memory] = {}
        floor = -inf
        for commit in best(scores, _CONSIDERED):
            if len(found) >= self._request.limit or scores[commit] < floor:
                break
            fingerprint = evidence.rows[commit][2]
            if fingerprint in found or (found and is_busy and not self._is_tied(commit)):
                continue
            score = round(1 / (1 + exp((_EVEN_ODDS - scores[commit]) / 2)), 3)
            memory = self._history.memory(commit, score, evidence.reasons[commit][1])
            if self._is_relevant(commit, memory):
                found[fingerprint] = memory
                floor = max(floor, scores[commit] - _HOOK_MARGIN) if unasked else floor
        return [*found.values()]

    def _gather(self) -> Evidence:
        history, request = self._history, self._request
        evidence = Evidence(history, len(self._paths))
        self._follow_staged_renames()
        touching = {path: history.touching(path, FILE_COMMITS) for path in self._paths}
        blames = self._blames(touching)
        line_names: list[str] = []
        for path, commits in touching.items():
            if (blame := blames.get(path)) and blame.owners:
                line_names += self._add_blame(evidence, path, blame)
                earlier = [c for name in blame.names if name != path for c in history.touching(name, FILE_COMMITS)]
                commits = sorted({*commits, *earlier}, reverse=True)[:FILE_COMMITS]
            evidence.add_file_history(path, commits)
            # A directory's history is too wide to be relevant as such, unless somebody asks for it.
            if not (request.unasked and os.path.isdir(self._on_disk[path])):
                evidence.placed.update(commits)
            for sibling in history.siblings(path):
                if sibling not in touching:
                    evidence.add_sibling(sibling, history.touching(sibling, SIBLING_COMMITS))
        unasked_names = [name for name in words.unique(line_names) if name not in self._query.weights]
        evidence.add_line_names(self._sources.query(unasked_names[:_MAX_LINE_NAMES]).masses(self._index))
        for anchor in request.anchors:
            evidence.add_anchor(anchor, history.touching(anchor, _ANCHOR_COMMITS))
        evidence.add_names("entity", Names(request.entities, self._index).by_row)
        evidence.add_names("tag", Names(request.tags, self._index).by_row)
        evidence.add_message_words(self._query, self._index)
        evidence.add_commits_own()
        return evidence

    def _follow_staged_renames(self) -> None:
        """A file that was moved since HEAD has its history under its old name."""
        new = [
            path for path, file in self._on_disk.items() if not self._history.touching(path, 1) and os.path.isfile(file)
        ]
        if new:
            from memhooks.local.renames import staged_renames

            for path, earlier in staged_renames(self._sources.repo).items():
                if path in new:
                    self._paths[earlier], self._on_disk[earlier] = self._paths.pop(path), self._on_disk.pop(path)

    def _blames(self, touching: dict[str, list[int]]) -> dict[str, Blame]:
        sources, history = self._sources, self._history
        versions = {
            path: history.version_of(commits) if history.is_current else sources.head
            for path, commits in touching.items()
            if commits and not os.path.isdir(self._on_disk[path])
        }
        blames = blames_of(sources.repo, sources.head, versions, None if sources.patient else self._request.timeout)
        self.is_complete = len(blames) == len(versions)
        return blames

    def _add_blame(self, evidence: Evidence, path: str, blame: Blame) -> list[str]:
        """Add what one file's lines show, and return the identifiers in its target lines."""
        ids = self._history.ids_of(blame.hashes)
        owners = [*map([ids.get(sha, 0) for sha in blame.hashes].__getitem__, blame.owners)]
        evidence.add_code_words(path, owners, blame.text, self._query, inf if self._sources.patient else _HOOK_HITS)
        if not (asked := self._paths[path]):
            return []
        spans, lines = blame.locate(self._on_disk[path], asked), blame.text.split(b"\n")
        evidence.add_lines(_label(path, asked), owners, spans)
        code = (b" ".join(lines[slice(*core_of(*span))][:_LINES_NAMED]).decode(errors="replace") for span in spans)
        return [name for text in code for name in sorted(relevance.identifiers(text[:2000]))]

    def _is_tied(self, commit: int) -> bool:
        return any(self.evidence.signals.get(name, {}).get(commit, 0) >= least for name, least in _TIES.items())

    def _is_relevant(self, commit: int, memory: Memory) -> bool:
        """Touching a target is reason enough. Anything else must earn its place by its words."""
        request, signals = self._request, self.evidence.signals
        is_anchored, is_named = commit in signals.get("anchor", ()), commit in signals["entity"]
        if commit in self.evidence.placed or (is_anchored and not request.query):
            return True
        if signals["names the lines"].get(commit, 0) >= _RARE_NAME:
            return True
        matched = self._query.terms_in(self._index, commit)
        mass = relevance.discounted(signals["words"].get(commit, 0), self.evidence.rows[commit][1])
        if not request.unasked:
            is_sibling = commit in signals.get("latest in sibling", ())
            is_likely = bool(matched and (self._paths or is_anchored)) and (mass >= 0.5 or is_sibling)
            is_named = is_named and bool(matched or self._paths or not request.query)
            return is_named or is_likely or relevance.answers(self._query, mass, len(matched))
        in_title = signals["words in subject"].get(commit, 0) * self._query.mass
        # Some file of any large commit shares a word with any prompt, so paths back only a match in the subject.
        backing = relevance.identifiers(request.query).union(words.terms(" ".join(memory.paths)) if in_title else ())
        if in_title or self._history.size < _YOUNG_HISTORY:
            backing |= relevance.proper_names(request.query)
        is_backed = is_anchored or is_named or not backing.isdisjoint(matched)
        return relevance.bears_on(self._query, mass, matched, is_backed=is_backed, in_title=in_title)


def _label(path: str, spans: Sequence[Span]) -> str:
    return f"{path}:" + ",".join(f"{start}-{end}" for start, end in spans[:2]) + ("…" if len(spans) > 2 else "")
