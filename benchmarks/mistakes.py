"""Is an agent warned when it repeats a mistake? `python -m benchmarks.mistakes CLONE…`, through the real hook.

`reverted` makes a change again that was reverted and stayed out, 90 days after the revert. `reworded` does so without
its comments and with other names. `fix undone` takes a fix out 90 days later. `ordinary` makes everyday commits, where
a warning counts against us. A history's line has each kind's warnings and tasks; the last line pools them.
"""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.past import Past, clones_parser, is_source, name_of, past_of
from benchmarks.replay import Commit, read_history, run
from examples.agent import Agent
from memhooks.guard import diffs
from memhooks.guard.hunks import Hunk

LATER_SECONDS = 90 * 86_400
MOST_EDITS = 8
LATEST = 3000
REVERTS = re.compile(r"This reverts commit ([0-9a-f]{40})")
FIX = re.compile(r"(?i)\bfix(es|ed)?\b")
CHORE = re.compile(r"(?i)\b(revert|typos?|spelling|comments?|bump|release|format\w*|lint\w*|whitespace|style)\b")
NAME = re.compile(rb"[A-Za-z_]\w{2,}")
COMMENT = re.compile(rb"\+\s*(//|/\*|\*\s|\*/|\*$|# )")
WARNING = re.compile(r"(?m)^Warning\b.*")
# Recall is not measured here, and its blame would take most of the time.
CONFIG = "[defaults]\nenabled = true\nconversation_tokens = 0\ndeadline = 60\n"

Edits = list[tuple[str, Hunk]]


@dataclass(frozen=True)
class Task:
    kind: str
    commit: Commit  # which a warning must cite; for an ordinary task, the commit that is made
    base: str
    edits: Edits


class Miner:
    def __init__(self, clone: Path) -> None:
        self.clone = clone
        self.history = read_history(clone)

    def reverted(self) -> Iterator[Task]:
        by_sha = {commit.sha: commit for commit in self.history}
        for revert in reversed(self.history):
            undone = [by_sha[sha] for sha in REVERTS.findall(revert.body) if sha in by_sha]
            if len(undone) == 1 and not REVERTS.search(undone[0].body):
                yield from self._later("reverted", revert, self._edits(undone[0], most_files=4))

    def fixes(self) -> Iterator[Task]:
        for commit in self._shuffled():
            if FIX.search(commit.subject):
                inverse = [(path, hunk.inverse()) for path, hunk in self._edits(commit, most_files=3)]
                yield from self._later("fix undone", commit, inverse)

    def ordinary(self) -> Iterator[Task]:
        for commit in self._shuffled():
            edits = self._edits(commit, most_files=3)
            if 0 < sum(len(hunk.lines) for _, hunk in edits) <= 120 and all(side(hunk, b" -") for _, hunk in edits):
                yield Task("ordinary", commit, commit.parent, edits[:MOST_EDITS])

    def reworded(self, task: Task) -> Task:
        known = {name for path, _ in task.edits for name in NAME.findall(text_at(self.clone, task.base, path))}

        def renamed(line: bytes) -> bytes:
            return NAME.sub(lambda name: name[0] if name[0] in known else b"my_" + name[0][::-1], line)

        edits = []
        for path, hunk in task.edits:
            lines = [renamed(line) if line[:1] == b"+" else line for line in hunk.lines if not COMMENT.match(line)]
            if side(again := Hunk(hunk.old_start, hunk.new_start, lines), b" +") != side(hunk, b" -"):
                edits.append((path, again))
        return replace(task, kind="reworded", edits=edits)

    def _shuffled(self) -> list[Commit]:
        pool = [one for one in self.history[-LATEST:] if len(one.files) <= 8 and not CHORE.search(one.subject)]
        random.Random(0).shuffle(pool)
        return pool

    def _edits(self, commit: Commit, most_files: int) -> Edits:
        paths = [*filter(is_source, commit.files)]
        if not (commit.parent and 1 <= len(paths) <= most_files):
            return []
        diff = run(self.clone, "git", "diff", "--no-renames", commit.parent, commit.sha, "--", *paths)
        return [(file.path, hunk) for file in diffs.parse(diff.encode()) for hunk in file.hunks]

    def _later(self, kind: str, commit: Commit, edits: Edits) -> Iterator[Task]:
        """The task, if every edit still fits its file then."""
        moment = commit.time + LATER_SECONDS
        if 0 < len(edits) <= MOST_EDITS and moment <= self.history[-1].time:
            base = run(self.clone, "git", "rev-list", "-1", "--first-parent", f"--before={moment}", "HEAD").strip()
            texts = {path: text_at(self.clone, base, path) for path in dict(edits)}
            fits = all(side(hunk, b" -") and texts[path].count(side(hunk, b" -")) == 1 for path, hunk in edits)
            if fits and run(self.clone, "git", "merge-base", commit.sha, base).strip() == commit.sha:
                yield Task(kind, commit, base, edits)


def side(hunk: Hunk, marks: bytes) -> bytes:
    return b"".join(line + b"\n" for line in hunk.marked(marks))


def text_at(clone: Path, commit: str, path: str) -> bytes:
    is_there = run(clone, "git", "ls-tree", commit, "--", path)
    return run(clone, "git", "show", f"{commit}:{path}").encode() if is_there else b""


def tasks_of(clone: Path, count: int, ordinary: int) -> list[Task]:
    miner = Miner(clone)
    kinds = ((miner.reverted(), count), (miner.fixes(), count), (miner.ordinary(), ordinary))
    tasks = [task for found, most in kinds for _, task in zip(range(most), found, strict=False)]
    tasks += [miner.reworded(task) for task in tasks if task.kind == "reverted"]
    return sorted((task for task in tasks if task.edits), key=lambda task: task.commit.time)


def warnings_in(past: Past, task: Task) -> list[str]:
    past.git("checkout", "-qf", "--detach", task.base)
    past.memhooks("index")
    agent, replies = Agent(past.root, past.env), []
    for path, hunk in task.edits:
        text, old = (past.root / path).read_bytes(), side(hunk, b" -")
        if text.count(old) == 1:
            start = text.count(b"\n", 0, text.index(old)) + 1
            replies.append(agent.edit(path, start, old.count(b"\n"), side(hunk, b" +").splitlines(keepends=True)))
    return WARNING.findall("\n".join(replies))


def main() -> None:
    parser = clones_parser(__doc__, tasks=35)
    parser.add_argument("--ordinary", type=int, default=100, help="how many everyday commits to take from each")
    parser.add_argument("--list", action="store_true", help="also print each miss and each unwanted warning")
    args = parser.parse_args()
    pooled = defaultdict(list)
    for clone in args.clones:
        results = defaultdict(list)
        with past_of(clone) as past:
            config = Path(past.env["HOME"], ".config/memhooks/config.toml")
            config.parent.mkdir(parents=True)
            config.write_text(CONFIG)
            for task in tasks_of(clone, args.tasks, args.ordinary):
                lines = warnings_in(past, task)
                is_warned = any(task.kind == "ordinary" or task.commit.sha[:8] in line for line in lines)
                results[task.kind].append(is_warned)
                pooled[task.kind].append(is_warned)
                if args.list and is_warned == (task.kind == "ordinary"):
                    print(task.kind, task.commit.sha[:8], task.commit.subject, *lines, flush=True)
        counts = {kind: f"{sum(row)}/{len(row)}" for kind, row in sorted(results.items())}
        print(json.dumps({"history": name_of(clone)} | counts), flush=True)
    print(json.dumps({"history": "pooled"} | {kind: round(sum(row) / len(row), 3) for kind, row in pooled.items()}))


if __name__ == "__main__":
    main()
