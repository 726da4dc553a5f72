"""Fit the weights in memhooks/local/commits/signals.py: `python -m benchmarks.fit_ranking CLONE…`.

The tasks are replay.py's, less the 150 that it scores in each history. The model is a softmax over each task's
candidates, fitted so that a cited commit is likely. Each weight keeps the sign that its meaning calls for, so that
the ranking stays sane in a young repository, which looks like none of these.
"""

from pathlib import Path

import numpy as np

from benchmarks import replay
from benchmarks.past import clones_parser, name_of, parse_spans, past_of, tasks_of
from memhooks.core.repo import find_repo
from memhooks.local.commits.signals import FITTED
from memhooks.local.commits.task_search import TaskSearch
from memhooks.local.source import Sources
from memhooks_adapters.base import Request

LEVELS = ("file", "edit")
PENALTIES = ("age", "merge", "bulk", "cosmetic", "bot")
SCORED_TASKS = 150
STEPS = 400

Example = tuple[np.ndarray, np.ndarray]  # each candidate's signals, and whether it was cited


def examples_of(clone: Path, tasks: list[replay.Task]) -> dict[str, list[Example]]:
    examples: dict[str, list[Example]] = {level: [] for level in LEVELS}
    with past_of(clone) as past:
        for task in tasks:
            past.git("update-ref", "--no-deref", "HEAD", task.commit.parent)
            sources = Sources(find_repo(str(past.root))).open()
            commits = sources.by_name["commits"]
            cited = set(commits.history.ids_of(task.cited).values())
            spans = parse_spans(replay.edited_spans(clone, task.commit))
            for level, paths in zip(LEVELS, (dict.fromkeys(spans, ()), spans), strict=True):
                request = Request(task.prompt, kind="task", paths=paths)
                evidence = TaskSearch(sources, commits.head, commits.history, commits.words, request).found
                table = [[evidence.signals.get(name, {}).get(commit, 0) for name in FITTED] for commit in evidence.rows]
                examples[level].append((np.array(table), np.array([commit in cited for commit in evidence.rows])))
            sources.close()
    return examples


def fit(examples: list[Example], signs: np.ndarray) -> np.ndarray:
    """Projected Adam on the log-likelihood, with a unit ridge."""
    usable = [(table, cited) for table, cited in examples if cited.any()]
    signals, cited = np.vstack([table for table, _ in usable]), np.concatenate([cited for _, cited in usable])
    sizes = [len(table) for table, _ in usable]
    starts, task = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(usable)), sizes)
    weights, mean, variance = np.zeros((3, len(signs)))
    for step in range(STEPS):
        odds = np.exp(signals @ weights)
        expected = odds / np.add.reduceat(odds, starts)[task]
        observed = odds * cited / np.add.reduceat(odds * cited, starts)[task]
        gradient = signals.T @ (expected - observed) + weights
        mean, variance = 0.8 * mean + 0.2 * gradient, 0.9 * variance + 0.1 * gradient**2
        weights -= 0.1 * (1 - step / STEPS) * mean / (np.sqrt(variance) + 1e-9)
        weights = np.maximum(weights * signs, 0) * signs
    return weights


def main() -> None:
    args = clones_parser(__doc__, tasks=450).parse_args()
    examples: dict[str, list[Example]] = {level: [] for level in LEVELS}
    for clone in args.clones:
        scored = tasks_of(clone, SCORED_TASKS)
        tasks = [task for task in tasks_of(clone, args.tasks) if task not in scored]
        print(f"# {name_of(clone)}: {len(tasks)} tasks", flush=True)
        for level, found in examples_of(clone, tasks).items():
            examples[level] += found
    signs = np.array([-1 if name in PENALTIES else 1 for name in FITTED])
    for name, *weights in zip(FITTED, *(fit(examples[level], signs) for level in LEVELS), strict=True):
        print(f'    "{name}": {tuple(round(float(weight), 2) + 0 for weight in weights)},')


if __name__ == "__main__":
    main()
