"""Is the conversation behind a line found? `python -m benchmarks.conversations CLONE`.

CLONE is a project that keeps its real Claude Code transcripts on the branch entire/checkpoints/v1, and names them in
an Entire-Checkpoint trailer (entireio/cli does). The trailer is the label. The transcripts are laid out in a scratch
HOME as Claude Code leaves them, and the branch is out of reach, so the link must be found from what they hold.

A task is a run of lines at HEAD that one such commit wrote. It is a hit when, among the first three memories of the
type "conversation" that `memhooks recall FILE:START-END` gives, one has that conversation's id in its `id`.
"first" counts tasks where it is the first such memory; "wrong" those where the first is another conversation.
A control is a run of lines older than every transcript: there, "claimed" counts conversations said to have written it.

It also times hooks on those files with all the conversations kept, as a multiple of their CPU time with none.
"""

import argparse
import json
import random
import re
import resource
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.past import Past, is_source, past_of
from benchmarks.replay import run
from examples.agent import Agent

BRANCH = "entire/checkpoints/v1"
TRAILER = re.compile(r"^Entire-Checkpoint: ([0-9a-f]{12})$", re.MULTILINE)
BLAMED = re.compile(r"^([0-9a-f]{40}) \d+ \d+.*\n(?:(?!\t).*\n)*\t(.*)$", re.MULTILINE)
RUN_LINES = 4
TIMED, ROUNDS = 15, 6


@dataclass(frozen=True)
class Task:
    path: str
    start: int
    lines: tuple[str, ...]
    conversations: frozenset[str]  # empty for a control


def rows_of(text: str) -> Iterator[dict[str, Any]]:
    for line in text.split("\n"):
        try:
            row = json.loads(line)
        except ValueError:
            continue
        if isinstance(row, dict):
            yield row


def read_transcripts(clone: Path) -> tuple[dict[str, str], dict[str, set[str]]]:
    """The longest copy of each conversation, and each checkpoint's conversations. Unreadable files are passed over."""
    texts: dict[str, str] = {}
    of_checkpoint = defaultdict(set)
    for name in run(clone, "git", "ls-tree", "-r", "--name-only", BRANCH).splitlines():
        if name.endswith("/full.jsonl"):
            text = subprocess.run(["git", "show", f"{BRANCH}:{name}"], cwd=clone, capture_output=True).stdout.decode(
                errors="replace"
            )
            if ids := re.findall(r'"sessionId":"([0-9a-f-]{36})"', text):
                texts[ids[-1]] = max(text, texts.get(ids[-1], ""), key=len)
                of_checkpoint["".join(name.split("/")[:2])].add(ids[-1])
    return texts, of_checkpoint


def moved(text: str, root: Path) -> str:
    """As if the conversation had been held in this checkout."""
    held_in = min(re.findall(r'"cwd":"([^"]+)"', text), key=len, default="")
    return text.replace(held_in, str(root)) if len(held_in) > 1 else text


def mine(clone: Path, texts: dict[str, str], of_checkpoint: dict[str, set[str]], count: int) -> list[Task]:
    stamps = (stamp for text in texts.values() for stamp in re.findall(r'"timestamp":"(20[^"]+Z)"', text)[:1])
    began = min(datetime.fromisoformat(stamp).timestamp() for stamp in stamps)
    labels: dict[str, frozenset[str]] = {}
    for entry in run(clone, "git", "log", "-z", "--no-merges", "--format=%H %at %B", "HEAD").split("\0")[:-1]:
        sha, when, message = entry.split(" ", 2)
        named = frozenset().union(*(of_checkpoint.get(checkpoint, ()) for checkpoint in TRAILER.findall(message)))
        if named or int(when) < began:
            labels[sha] = named
    by_commit = defaultdict(list)
    for path in filter(is_source, run(clone, "git", "ls-tree", "-r", "--name-only", "HEAD").splitlines()):
        start = 1
        for sha, group in groupby(
            BLAMED.findall(run(clone, "git", "blame", "--porcelain", "HEAD", "--", path)), lambda row: row[0]
        ):
            lines = tuple(line for _, line in group)
            if sha in labels and sum(len(line.strip()) > 20 for line in lines[:12]) >= RUN_LINES:
                by_commit[sha].append(Task(path, start, lines[:12], labels[sha]))
            start += len(lines)
    chance = random.Random(0)
    tasks = [chance.choice(runs) for _, runs in sorted(by_commit.items())]
    chance.shuffle(tasks)
    return [task for task in tasks if task.conversations][:count] + [task for task in tasks if not task.conversations][
        :count
    ]


def edits_by_file(texts: dict[str, str], root: Path) -> dict[str, list[tuple[str, str, set[str]]]]:
    """When, in which conversation, and the lines that were added: oldest first."""
    edits = defaultdict(list)
    for conversation, text in texts.items():
        for row in rows_of(text):
            content = row.get("message", {}).get("content") if row.get("type") == "assistant" else None
            for call in content if isinstance(content, list) else ():
                if call.get("name") in ("Edit", "Write") and isinstance(given := call.get("input"), dict):
                    old, new = given.get("old_string", ""), given.get("new_string") or given.get("content", "")
                    added = {line.strip() for line in new.split("\n")} - {line.strip() for line in old.split("\n")}
                    edits[given.get("file_path", "").removeprefix(f"{root}/")].append(
                        (row["timestamp"], conversation, added)
                    )
    return {path: sorted(rows, key=lambda row: row[0]) for path, rows in edits.items()}


def baseline(system: str, texts: dict[str, str], root: Path) -> Callable[[Task], tuple[list[str], bool]]:
    edits = edits_by_file(texts, root)

    def ask(task: Task) -> tuple[list[str], bool]:
        latest = edits.get(task.path, [])[::-1]
        if system == "same-text":
            wanted = {line.strip() for line in task.lines if len(line.strip()) > 20}
            latest = sorted((row for row in latest if len(wanted & row[2]) >= 2), key=lambda row: -len(wanted & row[2]))
        return list(dict.fromkeys(conversation for _, conversation, _ in latest)), bool(latest)

    return ask


def import_into(checkout: Past, texts: dict[str, str]) -> None:
    folder = Path(checkout.env["HOME"]) / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(checkout.root))
    folder.mkdir(parents=True)
    for conversation, text in texts.items():
        (folder / f"{conversation}.jsonl").write_text(text)
    checkout.memhooks("import", "claude")


def import_published(checkout: Past) -> None:
    """All of its clone's transcripts, at that clone's last commit."""
    texts, _ = read_transcripts(checkout.clone)
    checkout.go_to(checkout.clone_head)
    import_into(checkout, {id: moved(text, checkout.root) for id, text in texts.items()})


def product(texts: dict[str, str], checkout: Past) -> Callable[[Task], tuple[list[str], bool]]:
    import_into(checkout, texts)

    def ask(task: Task) -> tuple[list[str], bool]:
        target = f"{task.path}:{task.start}-{task.start + len(task.lines) - 1}"
        memories = json.loads(checkout.memhooks("recall", "--format", "json", "--", target))["memories"]
        memories = [memory for memory in memories if memory["type"] == "conversation"]
        return [memory["id"] for memory in memories], any(memory["why"].startswith("wrote") for memory in memories)

    return ask


def cpu_seconds(step: Callable[[str], str], argument: str) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    step(argument)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def hook_times(checkout: Past, paths: list[str]) -> dict[str, float]:
    """The prompt is the subject of the file's last commit. With and without take turns, and the median ratio counts."""
    empty = checkout.env["HOME"] + "/none"
    settings = (checkout.env, checkout.env | {"XDG_DATA_HOME": empty, "XDG_CACHE_HOME": empty})
    ratios = defaultdict(list)
    for path in paths:  # or whichever setting came first would pay for the file's blame
        Agent(checkout.root, settings[1]).read(path)
        checkout.wait_for_jobs()
    for path in paths * ROUNDS:
        prompt = checkout.git("log", "-1", "--no-merges", "--format=%s", "--", path)
        seconds = []
        for env in settings:
            agent = Agent(checkout.root, env)
            agent.prompt("hello")  # takes the cost of the switch, since the two share an index of records
            seconds.append((cpu_seconds(agent.prompt, prompt), cpu_seconds(agent.read, path)))
        for name, with_all, with_none in zip(("prompt hook", "read hook"), *seconds, strict=True):
            ratios[name].append(with_all / with_none)
    return {name: round(median(own), 2) for name, own in ratios.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, help="a git repository; it is only read")
    parser.add_argument("--system", choices=["memhooks", "last-editor", "same-text"], default="memhooks")
    parser.add_argument("--tasks", type=int, default=150)
    args = parser.parse_args()

    texts, of_checkpoint = read_transcripts(args.clone)
    tasks = mine(args.clone, texts, of_checkpoint, args.tasks)
    result: dict[str, float] = {"conversations": len(texts), "megabytes": round(sum(map(len, texts.values())) / 1e6)}
    with past_of(args.clone) as checkout:
        texts = {conversation: moved(text, checkout.root) for conversation, text in texts.items()}
        if args.system == "memhooks":
            checkout.go_to(checkout.clone_head)
        ask = product(texts, checkout) if args.system == "memhooks" else baseline(args.system, texts, checkout.root)
        answers = [(task, *ask(task)) for task in tasks]
        result |= hook_times(checkout, [task.path for task in tasks[:TIMED]]) if args.system == "memhooks" else {}
    right = [
        [any(name in id_ for name in task.conversations) for id_ in ids]
        for task, ids, _ in answers
        if task.conversations
    ]
    claims = [is_claimed for task, _, is_claimed in answers if not task.conversations]
    result |= {"tasks": len(right), "hit@3": round(mean(any(row[:3]) for row in right), 3)}
    result |= {
        "first": round(mean(row[:1] == [True] for row in right), 3),
        "wrong": round(mean(row[:1] == [False] for row in right), 3),
    }
    print(json.dumps(result | {"controls": len(claims), "claimed": sum(claims)}))


if __name__ == "__main__":
    main()
