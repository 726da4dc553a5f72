"""Would a maintainer want the excerpts that real prompts bring? `python -m benchmarks.wanted CLONE [--sheet FILE]`.

CLONE is one that benchmarks/conversations.py can read. A task is a conversation's first prompt that led to an edit.
The real hook gets the prompts up to that one and a read of the first source file that was edited, at the last commit
before it, with only the conversations that had ended by then. Tasks take turns to be `tuned` on and `held_out`.

--sheet writes each task and the excerpts that have no grade yet, for a judge who follows GRADES. The grades in
wanted_labels.tsv are model-labelled.
"""

import argparse
import json
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks import conversations, real_prompts, replay, worth
from benchmarks.past import Past, outside, past_of
from benchmarks.real_prompts import Task
from examples.agent import Agent
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept

GRADES = """Judge each excerpt of an earlier conversation as the maintainer who gave this prompt and wants this change.
2 wanted: it gives a decision, rule, reason or correction that bears on this very change.
1 related: same function or feature, but it says nothing that would affect the change.
0 noise: another subject, or an errand that settled nothing."""
LABELS = Path(__file__).with_name("wanted_labels.tsv")
SETS = ("tuned", "held_out")
EXCERPT = re.compile(r"(?m)^\d+\. conversation (\w{8})[\w-]*(#\w+).*\n((?:>.*\n?)+)")


def excerpts_for(past: Past, task: Task, prompts: list[str]) -> dict[str, str] | None:
    """By their short ids; None if the task edited no file that was there before it."""
    past.go_to(real_prompts.commit_before(past.clone, task))
    if not (path := next((edit.path for edit in task.edits if (past.root / edit.path).is_file()), None)):
        return None
    agent = Agent(past.root, past.env)
    given = "\n".join([*map(agent.prompt, prompts), agent.read(path)])
    return {name + number: text for name, number, text in EXCERPT.findall(given)}


def played(past: Past, summaries: str) -> Iterator[tuple[Task, dict[str, str]]]:
    worth.be_patient(past)
    conversations.import_published(past)
    if summaries:
        with Path(past.env["HOME"], ".config/memhooks/config.toml").open("a") as config:
            config.write(summaries)
        replay.run(past.root, "memhooks", "summarise", env=outside() | past.env)
    with mock.patch.dict(os.environ, past.env, clear=True):
        folder = Path(next(iter(kept.stamps(find_repo(str(past.root)))))).parent
    firsts = {task.conversation: task for task in reversed(real_prompts.tasks_in(past.clone, folder))}
    future = folder.rename(past.root.with_name("future"))
    folder.mkdir()
    held = {Path(file): kept.load(file) for file in kept.files_in([str(future)])}
    ends = {file: max(turn.time for turn in one.turns) for file, one in held.items()}
    turns = {one.id[:8]: one.turns for one in held.values()}
    for task in sorted(firsts.values(), key=lambda task: task.time):
        for file in [file for file, end in ends.items() if end < task.time and file.exists()]:
            for part in future.glob(f"{file.name}*"):  # with its summary
                shutil.move(part, folder)
        so_far = turns[task.conversation][: int(task.name.partition(".")[2] or 0) + 1]
        prompts = [turn.text for turn in so_far if turn.speaker == kept.USER]
        if (excerpts := excerpts_for(past, task, prompts)) is not None:
            yield task, excerpts


def sheet_of(task: Task, excerpts: dict[str, str], labels: dict[tuple[str, str], int]) -> str:
    texts = [f"--- EXCERPT {id}\n{excerpts[id]}" for id in sorted(excerpts) if (task.name, id) not in labels]
    return "\n".join([f"===== TASK {task.name}", real_prompts.change_of(task)[:3500], *texts, "\n"]) if texts else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--sheet", type=Path)
    parser.add_argument("--summaries", type=Path, metavar="FILE", help="have the model of this [summaries] table write")
    args = parser.parse_args()
    labels = worth.read_labels([LABELS])
    with past_of(args.clone) as past:
        results = [*played(past, args.summaries.read_text("utf-8") if args.summaries else "")]
    if args.sheet:
        args.sheet.write_text(f"{GRADES}\n\n{''.join(sheet_of(*result, labels) for result in results)}", "utf-8")
    rows = [
        {"task": task.name, "tokens": len("".join(excerpts.values()).encode()) / 4, "memories": excerpts}
        for task, excerpts in results
    ]
    for turn, name in enumerate(SETS):
        print(json.dumps({"set": name, **worth.score(rows[turn :: len(SETS)], labels)}))


if __name__ == "__main__":
    main()
