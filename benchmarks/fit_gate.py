"""Fit memhooks/recall/weights.py: `python -m benchmarks.fit_gate --dumps FOLDER [--kept FOLDER…] -- CLONE…`.

Each CLONE needs a file of its name in worth_labels/. The tasks graded there are ordinary commits, as in worth.py, or
real prompts from the conversations that are `--kept`, as in real_prompts.py. None is among those that either reports.
They are replayed once, and every hook's candidates are kept in the dumps with their evidence. The model is a logistic
regression in which each weight keeps the sign that its meaning calls for.

It prints the weights, and the gate's trade-off at each threshold with every project judged by weights fitted on the
others.
"""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks import real_prompts, replay, worth
from benchmarks.past import Past, clones_parser, parse_spans, past_of
from memhooks.core import prompts
from memhooks.core.questions import Candidate
from memhooks.core.repo import find_repo
from memhooks.local.backend import HOOK_COMMITS_OFFERED
from memhooks.local.source import Sources
from memhooks.recall import gate
from memhooks.recall.leads import leads_of
from memhooks.recall.weights import FITTED
from memhooks.recall.worth import features
from memhooks.runtimes.mentions import paths_in
from memhooks_adapters.base import Memory, Request

TARGET = {0: 0.0, 1: 0.35, 2: 1.0}  # a related memory is no noise, and no help either
# Only the likelier candidates were graded. The others count a little, as nearly all noise, or the fit would never
# see a weak one.
UNGRADED_TARGET, UNGRADED_COUNT = 0.04, 0.05
PENALTIES = ("topic in subject, of a target", "topic in paths", "long prompt", "sweep", "tidies")
RIDGE, STEPS = 1.0, 1500
THRESHOLDS = (0.15, 0.2, 0.25, 0.3, 0.4)

Task = dict[str, Any]
Labels = dict[tuple[str, str], int]
Moments = list[tuple[str, dict[str, Any]]]


def moments_of_commit(past: Past, task: replay.Commit) -> Moments:
    past.go_to(task.parent)
    paths, spans = worth.sources_in(task.files), parse_spans(replay.edited_spans(past.clone, task))
    moments: Moments = [("read", {path: ()}) for path in (*worth.bystanders_of(past.clone, task), *paths)]
    return moments + [("edit", {path: [span]}) for path in paths for span in spans.get(path, ())][: worth.MAX_EDITS]


def moments_of_prompt(past: Past, task: real_prompts.Task) -> Moments:
    past.go_to(real_prompts.commit_before(past.clone, task))
    moments: Moments = [("read", {path: ()}) for path in task.reads if (past.root / path).is_file()]
    for edit in task.edits:
        if start := real_prompts.line_of(past.root, edit):
            moments.append(("edit", {edit.path: [(max(start - 3, 1), start + len(edit.removed) + 2)]}))
    return moments


def hooks_of(past: Past, prompt: str, moments: Moments) -> Iterator[Task]:
    """What the commit source offers a hook at the prompt, and at each of these moments."""
    repo, prompt = find_repo(str(past.root)), prompts.cleaned(prompt)
    named = {path: one.spans for one in paths_in(prompt, str(past.root)) if (path := repo.relative(one.path))}
    moments = [("prompt", named or leads_of(repo, prompt)), *moments]
    past.memhooks("recall", "--", *{path for _, targets in moments for path in targets})  # waits for blame
    sources = Sources(repo, unasked=True).open()
    for moment, targets in moments:
        request = Request(prompt, kind="task", paths=targets, unasked=True)
        offered = islice(sources.by_name["commits"].offer(request), HOOK_COMMITS_OFFERED)
        candidates = {one.memory.id[:8]: one.evidence for one in offered}
        yield {"moment": moment, "prompt": prompt, "paths": targets, "candidates": candidates}
    sources.close()


def replayed(past: Past, kept: list[Path], graded: set[str]) -> Iterator[Task]:
    for commit in worth.latest_commits(past.clone):
        if commit.sha[:8] in graded:
            hooks = hooks_of(past, worth.prompt_of(commit), moments_of_commit(past, commit))
            yield {"task": commit.sha[:8], "prompts": "subjects", "hooks": [*hooks]}
    for task in (task for folder in kept for task in real_prompts.tasks_in(past.clone, folder)):
        if task.name in graded:
            hooks = hooks_of(past, task.prompt, moments_of_prompt(past, task))
            yield {"task": task.name, "prompts": "real", "hooks": [*hooks]}


def dump_of(clone: Path, folder: Path, kept: list[Path]) -> list[Task]:
    file = folder / f"{clone.stem}.jsonl"
    if not file.exists():
        graded = {task for task, _ in worth.read_labels([worth.LABELS / f"{clone.stem}.tsv"])}
        with past_of(clone) as past:
            rows = [*map(json.dumps, replayed(past, kept, graded))]
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(rows))
    return [*map(json.loads, file.read_text().splitlines())]


def fit(tasks: list[Task], labels: Labels) -> dict[str, float]:
    """Projected Adam. A memory that several hooks of one kind offer counts once between them."""
    offers = [
        ((task["task"], sha, hook["moment"]), features(evidence))
        for task in tasks
        for hook in task["hooks"]
        for sha, evidence in hook["candidates"].items()
        if not evidence["says nothing"] and gate.is_tied(evidence)
    ]
    repeats, names = Counter(key for key, _ in offers), [*offers[0][1]]
    table = np.array([[*row.values()] for _, row in offers], dtype=float)
    wanted = np.array([TARGET.get(labels.get(key[:2], -1), UNGRADED_TARGET) for key, _ in offers])
    counts = np.array([(1 if key[:2] in labels else UNGRADED_COUNT) / repeats[key] for key, _ in offers])
    signs = np.array([0 if name == "any" else -1 if name in PENALTIES else 1 for name in names])
    weights, mean, variance = np.zeros((3, len(names)))
    for step in range(STEPS):
        errors = 1 / (1 + np.exp(-table @ weights)) - wanted
        gradient = table.T @ (errors * counts) + RIDGE * weights * abs(signs)
        mean, variance = 0.9 * mean + 0.1 * gradient, 0.99 * variance + 0.01 * gradient**2
        weights -= 0.03 * (1 - step / STEPS) * mean / (np.sqrt(variance) + 1e-9)
        weights[weights * signs < 0] = 0
    return {name: round(float(weight), 2) + 0 for name, weight in zip(names, weights, strict=True)}


def injected(task: Task, weights: dict[str, float], threshold: float) -> set[str]:
    """What the gate would admit with these."""
    given: set[str] = set()
    with patch.dict(FITTED, weights), patch.object(gate, "WORTH_READING", threshold):
        for hook in task["hooks"]:
            offered = [Candidate(Memory(sha, ""), evidence) for sha, evidence in hook["candidates"].items()]
            offered.sort(key=lambda one: -one.evidence["odds"])
            request = Request(hook["prompt"], kind="task", paths=hook["paths"], unasked=True)
            given.update(one.memory.id for one in gate.admitted(offered, request))
    return given


def main() -> None:
    parser = clones_parser(__doc__)
    parser.add_argument("--dumps", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--kept", type=Path, nargs="+", default=[], metavar="FOLDER")
    args = parser.parse_args()
    labels = worth.read_labels(worth.LABELS / f"{clone.stem}.tsv" for clone in args.clones)
    projects = [dump_of(clone, args.dumps, args.kept) for clone in args.clones]
    for name, weight in fit([task for tasks in projects for task in tasks], labels).items():
        print(f'    "{name}": {weight},')
    if len(projects) == 1:
        return
    unseen = [fit([task for other in projects if other is not own for task in other], labels) for own in projects]
    for kind in sorted({task["prompts"] for tasks in projects for task in tasks}):
        for threshold in THRESHOLDS:
            rows = [
                {"task": task["task"], "tokens": 0, "memories": injected(task, weights, threshold)}
                for tasks, weights in zip(projects, unseen, strict=True)
                for task in tasks
                if task["prompts"] == kind
            ]
            result = {name: value for name, value in worth.score(rows, labels).items() if name != "tokens a task"}
            print(json.dumps({"prompts": kind, "threshold": threshold, **result}))


if __name__ == "__main__":
    main()
