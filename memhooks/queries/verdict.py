"""A change held against the past: its warnings, and the few memories that bear on the lines that it changes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from memhooks.core import git
from memhooks.core.config import load_settings
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.event import Target
from memhooks.core.files import read_bytes
from memhooks.core.questions import Candidate, is_commit
from memhooks.core.quoting import note
from memhooks.core.repo import Repo
from memhooks.guard import wording
from memhooks.guard.changes import TRAILER, Change
from memhooks.guard.diffs import FileDiff
from memhooks.guard.dossier import REJECTED, Dossier
from memhooks.guard.hunks import Hunk
from memhooks.guard.rejections import rejected_again
from memhooks.guard.repeats import Comparison, Repeat
from memhooks.local.commits.history import shallow_boundary
from memhooks.local.commits.line_map import MAX_FILE_BYTES
from memhooks.recall.ask import ask, failures, of_every_backend
from memhooks.recall.mutes import Mutes
from memhooks.recall.plan import plan
from memhooks.recall.render import render
from memhooks.recall.scene import Scene
from memhooks.recall.select import Selection, select
from memhooks.routing.chain import active_roles
from memhooks_adapters.base import Memory

if TYPE_CHECKING:
    from memhooks.core.event import Span

_MOST_MEMORIES = 5
_MEMORY_BYTES = 4000
# Recall blames each file whole, so it is asked about the files that change most.
_FILES_RECALLED = 12


@dataclass
class Verdict:
    repeats: list[Repeat] = field(default_factory=list)
    selection: Selection = field(default_factory=Selection)
    spans: dict[str, Span] = field(default_factory=dict)  # each file's first changed lines
    unseen: list[str] = field(default_factory=list)  # what the history lacks, in our own words
    failures: list[str] = field(default_factory=list)

    @property
    def memories(self) -> list[Memory]:
        return [candidate.memory for candidate in self.selection.chosen]

    def text(self) -> str:
        parts = [*map(wording.warning, self.repeats)] or ["No warnings."]
        if ids := [repeat.id[:8] for repeat in self.repeats if repeat.kind != REJECTED]:
            parts.append(f"If that is meant, end the commit's message with `{TRAILER}: {' '.join(ids)}`.")
        if self.memories:
            parts.append(render(self.selection, ["These bear on the changed lines:"], [], _MEMORY_BYTES)[0])
        return "\n\n".join([*parts, *(f"Note: {line}" for line in self.unseen), *map(note, self.failures)])

    def as_json(self) -> dict[str, Any]:
        warnings = [
            {"kind": one.kind, "id": one.id, "path": one.path, "start": one.span[0], "end": one.span[1]}
            | {"date": one.date, "reason": one.reason, "text": wording.warning(one)}
            for one in self.repeats
        ]
        memories = [{"id": m.id} | m.fields() | {"tags": [*m.tags], "paths": [*m.paths]} for m in self.memories]
        return {"warnings": warnings, "memories": memories, "notes": self.unseen + self.failures}


def in_git(repo: Repo) -> Repo:
    if not repo.git_dir:
        raise UsageError(f"{repo.root} is not in a git repository, so there is no past to check against")
    return repo


def verdict_on(repo: Repo, change: Change, *, personal: bool = True) -> Verdict:
    """Without `personal`, nothing comes from the user's conversations or own memories."""
    result = Verdict()
    if shallow_boundary(repo):
        count = git.text(repo, "rev-list", "--count", change.base or "HEAD", "--").strip()
        result.unseen.append(
            f"this clone is shallow, so reverts and fixes before its last {count} commit{'s' * (count != '1')} "
            "were not seen; run `git fetch --unshallow`."
        )
    if not (change.base and change.files):
        return result
    result.spans = {file.path: file.hunks[0].span() for file in reversed(change.files)}
    mutes = Mutes(repo)
    result.repeats = [one for one in _repeats(repo, change, result.unseen, personal) if not mutes.has(one.id)]
    told = {repeat.id for repeat in result.repeats}.union(change.own)

    def is_wanted(candidate: Candidate) -> bool:
        """A commit must have written those lines and say something, or else answer a cue."""
        memory, evidence = candidate.memory, candidate.evidence or {}
        if memory.id in told or (memory.source.startswith("personal/") and not personal):
            return False
        is_telling = not (evidence.get("says nothing") or evidence.get("routine")) and "\n" in memory.text
        return not is_commit(memory) or candidate.leads or (is_telling and memory.why.startswith("blame of"))

    largest = sorted(change.files, key=lambda file: -sum(len(hunk.lines) for hunk in file.hunks))
    targets = [Target(repo.absolute(file.path), _spans_on_disk(repo, file)) for file in largest[:_FILES_RECALLED]]
    scene = Scene(repo, load_settings(repo), repo.root, targets, active_roles())
    for file in largest[_FILES_RECALLED:]:
        scene.add_route(file.path)
    answers = ask(repo, scene.settings, of_every_backend(scene.settings, plan(scene)))
    result.selection, result.failures = select(answers, _MOST_MEMORIES, is_wanted), failures(answers)
    return result


def _repeats(repo: Repo, change: Change, unseen: list[str], personal: bool) -> list[Repeat]:
    def hunks_of(path: str, known: Dossier) -> list[Hunk]:
        hunks = [hunk for file in change.files if file.path == path for hunk in file.hunks]
        return [hunk.with_context(known.text) for hunk in hunks]

    comparison = Comparison(repo, change.base, hunks_of)
    comparison.renames = {file.path: file.old for file in change.files if file.old != file.path}
    places: dict[str, Sequence[Span]] = {}
    paths = dict.fromkeys(file.path for file in change.files)
    for path in paths:
        try:
            comparison.dossier(path)
            places[path] = ()
        except git.GitError:
            if not git.text(repo, "config", "--get-regexp", r"\.promisor$", ok=(0, 1)):
                raise
    if lacking := len(paths) - len(places):
        unseen.append(f"this clone is partial, and lacks the past of {lacking} of these files; clone with no filter.")
    meant = tuple(change.meant)
    repeats = comparison.repeats(places, lambda id: not id.startswith(meant))
    repeats += {one.id: one for one in rejected_again(comparison, places)}.values() if personal else ()
    return repeats


def _spans_on_disk(repo: Repo, file: FileDiff) -> list[Span]:
    """Recall counts lines in the working file, which may or may not have the change."""
    try:
        lines = read_bytes(repo.absolute(file.path), MAX_FILE_BYTES).splitlines()
    except (OSError, MemHooksError):
        return []
    after = file.hunks[0].marked(b" +")
    has_it = lines[file.hunks[0].new_start - 1 :][: len(after)] == after
    return [hunk.span(old=not has_it) for hunk in file.hunks]
