"""worth.py with real prompts: `python -m benchmarks.real_prompts CLONE KEPT [--rows FILE] [--sheet FILE]`.

KEPT is the folder in which `memhooks import` keeps that project's conversations. A task is the opening prompt of one,
with the reads and edits that followed before the user spoke again. It is played through the real hook at the last
commit before it. The hook has the commits alone, since the kept conversations would hold the task itself.
"""

import argparse
import json
import random
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from benchmarks import replay, worth
from benchmarks.past import Past, past_of
from examples.agent import Agent
from memhooks.core import prompts
from memhooks.local.conversations import kept

MAX_READS = 8


class Task(NamedTuple):
    name: str
    time: int
    prompt: str
    reads: list[str]
    edits: list[kept.Edit]


def tasks_in(folder: Path) -> Iterator[Task]:
    for file in kept.files_in([str(folder)]):
        conversation = kept.load(file)
        first, *rest = conversation.turns or [kept.Turn(kept.AGENT, 0)]
        work = [*takewhile(lambda turn: turn.speaker == kept.AGENT, rest)]
        edits = [edit for turn in work for edit in turn.edits if not edit.fate and worth.sources_in([edit.path])]
        if first.speaker == kept.USER and edits and prompts.has_subject(first.text):
            reads = [*dict.fromkeys(path for turn in work for path in turn.read)]
            yield Task(conversation.id[:8], first.time, first.text, reads[:MAX_READS], edits[: worth.MAX_EDITS])


def play(past: Past, task: Task) -> list[tuple[str, str]]:
    """A read or an edit that does not fit that commit is left out."""
    before = ("git", "rev-list", "-1", "--first-parent", f"--before={task.time}", "HEAD")
    past.go_to(replay.run(past.clone, *before).strip())
    edits = [edit for edit in task.edits if (past.root / edit.path).is_file()]
    past.memhooks("recall", "--", *{edit.path for edit in edits})
    agent = Agent(past.root, past.env)
    replies = [("prompt", agent.prompt(task.prompt))]
    replies += [("read", agent.read(path)) for path in task.reads if (past.root / path).is_file()]
    for edit in edits:
        lines = [line.strip() for line in (past.root / edit.path).read_text().split("\n")]
        if unique := [line for line in edit.removed if lines.count(line) == 1]:
            added = [f"{line}\n".encode() for line in edit.added]
            replies.append(("edit", agent.edit(edit.path, lines.index(unique[0]) + 1, len(edit.removed), added)))
    return replies


def sheet_for(task: Task, row: worth.Row, labels: dict[tuple[str, str], int]) -> str:
    change = "\n".join(
        line
        for edit in task.edits
        for line in (edit.path, *(f"-{old}" for old in edit.removed), *(f"+{new}" for new in edit.added))
    )
    return worth.sheet_of(f"{task.prompt[:1500]}\n\n{change}", row, labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("kept", type=Path)
    parser.add_argument("--tasks", type=int, default=worth.REPORTED_TASKS)
    parser.add_argument("--sheet", type=Path)
    parser.add_argument("--rows", type=Path, help="keep what was injected, for `benchmarks.worth --rows` to score")
    args = parser.parse_args()
    first_commit = min(map(int, replay.run(args.clone, "git", "log", "--first-parent", "--format=%ct").split()))
    tasks = sorted((task for task in tasks_in(args.kept) if task.time > first_commit), key=lambda task: task.time)
    tasks = sorted(random.Random(0).sample(tasks, min(args.tasks, len(tasks))), key=lambda task: task.time)
    labels = worth.read_labels(worth.LABELS.rglob("*.tsv"))
    with past_of(args.clone) as past:
        worth.be_patient(past)
        rows = [worth.row_of(task.name, play(past, task)) for task in tasks]
    if args.sheet:
        sheets = (sheet_for(task, row, labels) for task, row in zip(tasks, rows, strict=True))
        args.sheet.write_text(f"{worth.GRADES}\n\n{''.join(sheets)}")
    if args.rows:
        args.rows.write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(json.dumps(worth.score(rows, labels)))


if __name__ == "__main__":
    main()
