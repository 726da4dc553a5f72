"""Fit memhooks/recall/weights.py: `python -m benchmarks.fit_gate --dumps FOLDER CLONE…`.

Each CLONE needs a file of its name in worth_labels/. The tasks graded there are replayed once, and every hook's
candidates are kept in FOLDER with their evidence. None is among those that worth.py reports. The model is a logistic
regression in which each weight keeps the sign that its meaning calls for.

It prints the weights, and the trade-off at each threshold with every project judged by weights fitted on the others.
"""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import replay, worth
from benchmarks.past import Past, clones_parser, parse_spans, past_of
from memhooks.core.repo import find_repo
from memhooks.local.source import Sources
from memhooks.recall.worth import features
from memhooks_adapters.base import Request

TARGET = {0: 0.0, 1: 0.4, 2: 1.0}  # a related memory is no noise, and no help either
PENALTIES = ("among imports", "age", "breadth", "routine", "merge", "behind the best")
EITHER_SIGN = ("any", "whole file", "few lines")
CANDIDATES = 20
RIDGE, STEPS = 0.5, 1500
THRESHOLDS = (0.2, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7)
PER_REPLY = 2

Task = dict[str, Any]
Labels = dict[tuple[str, str], int]


def hooks_of(past: Past, task: replay.Commit) -> Iterator[Task]:
    """What the commit source offers at each of worth.py's moments, but with one bystander."""
    paths, spans = worth.sources_in(task.files), parse_spans(replay.edited_spans(past.clone, task))
    moments: list[tuple[str, dict[str, Any]]] = [("prompt", {})]
    moments += [("bystander", {path: ()}) for path in worth.bystanders_of(past.clone, task)[:1]]
    moments += [("read", {path: ()}) for path in paths]
    moments += [("edit", {path: [span]}) for path in paths for span in spans.get(path, ())][: worth.MAX_EDITS]
    past.git("update-ref", "--no-deref", "HEAD", task.parent)
    sources = Sources(find_repo(str(past.root))).open()
    for moment, targets in moments:
        request = Request(worth.prompt_of(task), kind="task", paths=targets, unasked=True)
        offered = islice(sources.by_name["commits"].offer(request), CANDIDATES)
        yield {"moment": moment, "candidates": [{"id": one.memory.id[:8], "evidence": one.evidence} for one in offered]}
    sources.close()


def dump_of(clone: Path, folder: Path, labels: Labels) -> list[Task]:
    file = folder / f"{clone.stem}.jsonl"
    if not file.exists():
        graded = {task for task, _ in labels}
        tasks = [commit for commit in worth.latest_commits(clone) if commit.sha[:8] in graded]
        with past_of(clone) as past:
            rows = [json.dumps({"task": task.sha[:8], "hooks": [*hooks_of(past, task)]}) for task in tasks]
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text("\n".join(rows))
    return [*map(json.loads, file.read_text().splitlines())]


def fit(tasks: list[Task], labels: Labels) -> dict[str, float]:
    """Projected Adam. A memory that several hooks of one kind offer counts once between them."""
    offers: dict[tuple[str, str, str], list[dict[str, float]]] = {}
    for task in tasks:
        for hook in task["hooks"]:
            for one in hook["candidates"]:
                if (task["task"], one["id"]) in labels:
                    offers.setdefault((task["task"], one["id"], hook["moment"]), []).append(features(one["evidence"]))
    rows = [(row, TARGET[labels[key[:2]]], 1 / len(own)) for key, own in offers.items() for row in own]
    names = [*rows[0][0]]
    table = np.array([[row[name] for name in names] for row, _, _ in rows], dtype=float)
    wanted, counts = np.array([row[1:] for row in rows]).T
    signs = np.array([0 if name in EITHER_SIGN else -1 if name in PENALTIES else 1 for name in names])
    weights, mean, variance = np.zeros((3, len(names)))
    for step in range(STEPS):
        errors = 1 / (1 + np.exp(-table @ weights)) - wanted
        gradient = table.T @ (errors * counts) + RIDGE * weights * abs(signs)
        mean, variance = 0.9 * mean + 0.1 * gradient, 0.99 * variance + 0.01 * gradient**2
        weights -= 0.03 * (1 - step / STEPS) * mean / (np.sqrt(variance) + 1e-9)
        weights[weights * signs < 0] = 0
    return {name: round(float(weight), 2) + 0 for name, weight in zip(names, weights, strict=True)}


def injected(task: Task, weights: dict[str, float], threshold: float) -> set[str]:
    given: set[str] = set()
    for hook in task["hooks"]:
        odds = {
            one["id"]: sum(weights[name] * value for name, value in features(one["evidence"]).items())
            for one in hook["candidates"]
            if not one["evidence"]["says nothing"]
        }
        best = sorted(odds, key=odds.__getitem__, reverse=True)[:PER_REPLY]
        given.update(name for name in best if odds[name] >= np.log(threshold / (1 - threshold)))
    return given


def main() -> None:
    parser = clones_parser(__doc__)
    parser.add_argument("--dumps", type=Path, required=True, metavar="FOLDER")
    args = parser.parse_args()
    labels = worth.read_labels(worth.LABELS / f"{clone.stem}.tsv" for clone in args.clones)
    projects = [dump_of(clone, args.dumps, labels) for clone in args.clones]
    for name, weight in fit([task for tasks in projects for task in tasks], labels).items():
        print(f'    "{name}": {weight},')
    if len(projects) > 1:
        unseen = [fit([task for other in projects if other is not own for task in other], labels) for own in projects]
        for threshold in THRESHOLDS:
            rows = [
                {"task": task["task"], "tokens": 0, "memories": injected(task, weights, threshold)}
                for tasks, weights in zip(projects, unseen, strict=True)
                for task in tasks
            ]
            result = {name: value for name, value in worth.score(rows, labels).items() if name != "tokens a task"}
            print(json.dumps({"threshold": threshold, **result}))


if __name__ == "__main__":
    main()
