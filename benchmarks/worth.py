"""Is what the hook injects worth reading? `python -m benchmarks.worth CLONE… [--rows FILE] [--sheet FILE]`.

A task is an ordinary recent commit. The agent gets its subject as the prompt, reads three neighbouring files that it
will not change, reads the files that it will, and edits them.

--sheet writes each task's real change and the memories that have no grade yet, for a judge who follows GRADES.
--labels reads lines of TASK<tab>MEMORY<tab>GRADE (8 characters of each id). The grades in worth_labels/ are
model-labelled. --rows keeps what was injected; with no CLONE, those rows are scored again without a replay.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from benchmarks import replay
from benchmarks.past import Past, is_source, past_of
from benchmarks.through_hook import edits_of
from examples.agent import Agent

GRADES = """Judge each memory as the engineer who is about to make this change, and has the code but not the history.
2 useful: it gives a reason, constraint, earlier failure or precedent that bears on this very change.
1 related: same function or feature, but it says nothing that would affect the change.
0 noise: another subject, a sweep through many files, or a message that says nothing."""
LABELS = Path(__file__).with_name("worth_labels")
REPORTED_TASKS = 20
POOL = 1500
BYSTANDERS = 3
MAX_EDITS = 6
CHORE = re.compile(r"(?i)\b(revert|bump|typos?|release|merge|docs?|lint|format)\b")
HUNK = re.compile(r"^@@ -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*\n", re.MULTILINE)
CITATION = re.compile(r"^(?!>)[^\n]*?\b([0-9a-f]{8})[0-9a-f]{0,32}\b", re.MULTILINE)

Row = dict[str, Any]


def sources_in(paths: Iterable[str]) -> list[str]:
    return [*filter(is_source, paths)]


def latest_commits(clone: Path) -> list[replay.Commit]:
    """The end of `replay.read_history`, without the cost of listing every older commit's files."""
    dated = [line.split() for line in replay.run(clone, "git", "log", "--no-merges", "--format=%ct %H").splitlines()]
    dated.reverse()  # among commits of one second, parents first
    hashes = [sha for _, sha in sorted(dated, key=lambda pair: int(pair[0]))[-POOL:]]
    options = ("--no-walk=unsorted", "--stdin", "--no-renames", "--name-only", "--format=%x01%H%x02%P%x02%ct%x02%s%x02")
    log = replay.run(clone, "git", "-c", "core.quotePath=false", "log", *options, stdin="\n".join(hashes))
    rows = (record.split("\x02") for record in log.split("\x01")[1:])
    return [replay.Commit(h, p, int(t), s, "", tuple(filter(None, f.split("\n")))) for h, p, t, s, f in rows]


def ordinary_tasks(clone: Path, count: int, skip: int) -> list[replay.Commit]:
    pool = [c for c in latest_commits(clone) if c.parent and len(c.files) <= 8 and len(c.subject.split()) >= 4]
    random.Random(0).shuffle(pool)
    tasks = []
    for commit in pool:
        paths = sources_in(commit.files)
        if 1 <= len(paths) <= 3 and not CHORE.search(commit.subject):
            hunks = [hunk for path in paths for hunk in _hunks(clone, commit, path)]
            if all(set(signs) - {"+"} for signs in hunks) and 0 < sum(map(len, hunks)) <= 120:
                tasks.append(commit)
        if len(tasks) == skip + count:
            break
    return sorted(tasks[skip:], key=lambda commit: commit.time)


def _hunks(clone: Path, commit: replay.Commit, path: str) -> list[list[str]]:
    """The sign of each line of each hunk."""
    command = ("git", "--literal-pathspecs", "diff", "-U3", "--no-renames", commit.parent, commit.sha, "--", path)
    bodies = HUNK.split(replay.run(clone, *command))[1:]
    return [[line[0] for line in body.split("\n") if line[:1] in (" ", "+", "-")] for body in bodies]


def prompt_of(task: replay.Commit) -> str:
    return re.sub(r" \(#\d+\)$", "", replay.HASH.sub("", task.subject))


def bystanders_of(clone: Path, task: replay.Commit) -> list[str]:
    folder = Path(sources_in(task.files)[0]).parent
    listed = replay.run(clone, "git", "ls-tree", "--name-only", task.parent, f"{folder}/").splitlines()
    near = [path for path in sources_in(listed) if path not in task.files]
    return random.Random(task.sha).sample(near, min(BYSTANDERS, len(near)))


def play(past: Past, task: replay.Commit) -> list[tuple[str, str]]:
    """Each moment with its reply."""
    paths = sources_in(task.files)
    past.go_to(task.parent)
    past.memhooks("recall", "--", *paths)  # stands in for the seconds that a model thinks, in which blame finishes
    agent = Agent(past.root, past.env)
    replies = [("prompt", agent.prompt(prompt_of(task)))]
    replies += [("bystander", agent.read(path)) for path in bystanders_of(past.clone, task)]
    replies += [("read", agent.read(path)) for path in paths]
    edits = [(path, edit) for path in paths for edit in edits_of(past.clone, task, path)]
    return replies + [("edit", agent.edit(path, *edit)) for path, edit in edits[:MAX_EDITS]]


def row_of(name: str, replies: list[tuple[str, str]]) -> Row:
    """One task's cost, and each cited commit with its moment and its text."""
    memories: dict[str, tuple[str, str]] = {}
    for moment, reply in replies:
        found = list(CITATION.finditer(reply))
        for match, end in zip(found, [*(later.start() for later in found[1:]), len(reply)], strict=False):
            memories.setdefault(match[1], (moment, reply[match.start() : end].strip()))
    return {"task": name, "tokens": sum(len(reply.encode()) for _, reply in replies) / 4, "memories": memories}


def read_labels(files: Iterable[Path]) -> dict[tuple[str, str], int]:
    rows = (line.split("\t") for file in files for line in file.read_text().splitlines())
    return {(row[0], row[1]): int(row[2]) for row in rows if len(row) == 3}


def sheet_for(clone: Path, row: Row, labels: dict[tuple[str, str], int]) -> str:
    paths = sources_in(replay.run(clone, "git", "show", "--name-only", "--format=", row["task"]).splitlines())
    return sheet_of(replay.run(clone, "git", "show", "-U2", "--format=%B", row["task"], "--", *paths), row, labels)


def sheet_of(change: str, row: Row, labels: dict[tuple[str, str], int]) -> str:
    """The judge sees neither the order nor the reason for which a memory was recalled."""
    texts = [
        f"--- MEMORY {sha}\n{text.partition(chr(10))[2][:700] or text}"
        for sha, (_, text) in sorted(row["memories"].items())
        if (row["task"], sha) not in labels
    ]
    return "\n".join([f"===== TASK {row['task']}", change[:3500], *texts, "\n"]) if texts else ""


def be_patient(past: Past) -> None:
    """A busy machine must not pass for silence."""
    config = Path(past.env["HOME"], ".config/memhooks/config.toml")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("[defaults]\ndeadline = 30\n")


def score(rows: list[Row], labels: dict[tuple[str, str], int]) -> Row:
    pairs = [(row["task"], sha) for row in rows for sha in row["memories"]]
    grades = Counter(map(labels.get, pairs))
    graded = max(len(pairs) - grades[None], 1)
    return {
        "tasks": len(rows),
        "tokens a task": round(sum(row["tokens"] for row in rows) / len(rows)),
        "memories": len(pairs),
        "unjudged": grades[None],
        "useful share": round(grades[2] / graded, 3),
        "noise": round(grades[0] / graded, 3),
        "tasks helped": len({pair[0] for pair in pairs if labels.get(pair) == 2}),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="*", type=Path, metavar="CLONE")
    parser.add_argument("--tasks", type=int, default=REPORTED_TASKS)
    parser.add_argument("--skip", type=int, default=0, help="pass over this many tasks, to get fresh ones")
    parser.add_argument("--labels", type=Path, nargs="+", default=[*LABELS.rglob("*.tsv")])
    parser.add_argument("--sheet", type=Path)
    parser.add_argument("--rows", type=Path)
    args = parser.parse_args()
    if not (args.clones or args.rows):
        parser.error("give a CLONE to replay, or --rows to score")
    labels, sheet = read_labels(args.labels), GRADES + "\n\n"
    rows = [] if args.clones else [*map(json.loads, args.rows.read_text().splitlines())]
    for clone in args.clones:
        with past_of(clone) as past:
            be_patient(past)
            for task in ordinary_tasks(clone, args.tasks, args.skip):
                rows.append(row_of(task.sha[:8], play(past, task)))
                sheet += sheet_for(clone, rows[-1], labels)
    if args.clones and args.sheet:
        args.sheet.write_text(sheet)
    if args.clones and args.rows:
        args.rows.write_text("".join(json.dumps(row) + "\n" for row in rows))
    print(json.dumps(score(rows, labels)))


if __name__ == "__main__":
    main()
