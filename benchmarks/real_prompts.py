"""worth.py with real prompts: `python -m benchmarks.real_prompts CLONE KEPT [--rows FILE] [--sheet FILE]`.

KEPT is the folder in which `memhooks import` keeps that project's conversations. A task is the opening prompt of one,
with the reads and edits that followed before the user spoke again. It is played through the real hook at the last
commit before it. The hook has the commits alone, since the kept conversations would hold the task itself.
"""

import argparse
import json
import random
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from benchmarks import replay, worth
from benchmarks.past import Past, past_of
from examples.agent import Agent
from memhooks.core import prompts
from memhooks.local.conversations import kept

MAX_READS = 8
REPORTED_TASKS = 40


class Task(NamedTuple):
    name: str
    conversation: str
    time: int
    prompt: str
    reads: list[str]
    edits: list[kept.Edit]


def tasks_in(clone: Path, folder: Path) -> list[Task]:
    """Each prompt that led to an edit, oldest first. An opening one has its conversation's name."""
    first_commit = min(map(int, replay.run(clone, "git", "log", "--first-parent", "--format=%ct").split()))
    tasks = []
    for conversation in map(kept.load, kept.files_in([str(folder)])):
        for at, turn in enumerate(conversation.turns):
            work = [*takewhile(lambda later: later.speaker == kept.AGENT, conversation.turns[at + 1 :])]
            edits = [edit for later in work for edit in later.edits if not edit.fate and worth.sources_in([edit.path])]
            if turn.speaker == kept.USER and turn.time > first_commit and edits and prompts.has_subject(turn.text):
                reads = [*dict.fromkeys(path for later in work for path in later.read)][:MAX_READS]
                name = conversation.id[:8] + (f".{at}" if at else "")
                tasks.append(Task(name, conversation.id[:8], turn.time, turn.text, reads, edits[: worth.MAX_EDITS]))
    return sorted(tasks, key=lambda task: task.time)


def reported(tasks: list[Task], count: int = REPORTED_TASKS) -> list[Task]:
    openings = [task for task in tasks if task.name == task.conversation]
    return sorted(random.Random(0).sample(openings, min(count, len(openings))), key=lambda task: task.time)


def commit_before(clone: Path, task: Task) -> str:
    return replay.run(clone, "git", "rev-list", "-1", "--first-parent", f"--before={task.time}", "HEAD").strip()


def line_of(root: Path, edit: kept.Edit) -> int:
    """Where an edit starts, or 0 if it does not fit this checkout."""
    file = root / edit.path
    lines = [line.strip() for line in file.read_text().split("\n")] if file.is_file() else []
    return next((lines.index(line) + 1 for line in edit.removed if lines.count(line) == 1), 0)


def play(past: Past, task: Task) -> list[tuple[str, str]]:
    """A read or an edit that does not fit that commit is left out."""
    past.go_to(commit_before(past.clone, task))
    past.memhooks("recall", "--", *{edit.path for edit in task.edits if (past.root / edit.path).is_file()})
    agent = Agent(past.root, past.env)
    replies = [("prompt", agent.prompt(task.prompt))]
    replies += [("read", agent.read(path)) for path in task.reads if (past.root / path).is_file()]
    for edit in task.edits:
        if start := line_of(past.root, edit):
            added = [f"{line}\n".encode() for line in edit.added]
            replies.append(("edit", agent.edit(edit.path, start, len(edit.removed), added)))
    return replies


def change_of(task: Task) -> str:
    change = "\n".join(
        line
        for edit in task.edits
        for line in (edit.path, *(f"-{old}" for old in edit.removed), *(f"+{new}" for new in edit.added))
    )
    return f"{task.prompt[:1500]}\n\n{change}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("kept", type=Path)
    parser.add_argument("--tasks", type=int, default=REPORTED_TASKS)
    parser.add_argument("--sheet", type=Path)
    parser.add_argument("--rows", type=Path, help="keep what was injected, for `benchmarks.worth --rows` to score")
    args = parser.parse_args()
    tasks = reported(tasks_in(args.clone, args.kept), args.tasks)
    labels = worth.read_labels(worth.LABELS.rglob("*.tsv"))
    with past_of(args.clone) as past:
        worth.be_patient(past)
        rows = [worth.row_of(task.name, play(past, task)) for task in tasks]
    if args.sheet:
        sheets = (worth.sheet_of(change_of(task), row, labels) for task, row in zip(tasks, rows, strict=True))
        args.sheet.write_text(f"{worth.GRADES}\n\n{''.join(sheets)}")
    if args.rows:
        args.rows.write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(json.dumps(worth.score(rows, labels)))


if __name__ == "__main__":
    main()
