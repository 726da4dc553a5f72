"""What anchors cost a team in changed files, and what they are worth: python -m benchmarks.anchors CLONE...

The last 500 first-parent commits are replayed as Claude Code's edit events through the real `memhooks hook`, once
with the default setting and once with `anchors: file`. Each commit's files are on disk while HEAD is still its parent,
as when an agent has just made the edits. Recall is turned off, since it has no bearing on anchors.
"""

import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import replay
from benchmarks.past import Past, clones_parser, name_of, past_of
from examples.agent import Agent
from memhooks.core.repo import HOOK_FILE
from memhooks.hookfile.parse import parse
from memhooks.runtimes.targets import MAX_TARGETS

CAP = 12
MOST_CHURN = 0.1
LEAST_COVERAGE = 0.7


@dataclass(frozen=True)
class Step:
    """One replayed commit, and the work tree after its events."""

    files: list[str]  # those that it added or changed
    anchors: list[str]
    is_dirty: bool  # whether the hooks changed or left any file


def steps(clone: Path, count: int, template: str) -> Iterator[Step]:
    commits = replay.run(clone, "git", "rev-list", "--first-parent", f"--max-count={count + 1}", "HEAD").split()[::-1]
    with past_of(clone) as past:
        config = Path(past.env["HOME"], ".config/memhooks/config.toml")
        config.parent.mkdir(parents=True)
        config.write_text("[defaults]\nconversation_tokens = 0\n")
        past.git("checkout", "-q", "--detach", commits[0])
        (past.root / HOOK_FILE).write_text(template)
        for commit in commits[1:]:
            past.git("add", "--force", HOOK_FILE)  # in the index, it counts as tracked
            yield _replayed(past, commit)


def _replayed(past: Past, commit: str) -> Step:
    past.git("read-tree", "-m", "-u", "HEAD", commit)
    before = past.git("status", "--porcelain", "--ignored")
    fields = iter(past.git("diff", "-z", "--name-status", "--find-renames", "HEAD", commit).split("\0")[:-1])
    changes = [(status[0], [next(fields) for _ in range(1 + (status[0] == "R"))]) for status in fields]
    calls = [_call(status, paths) for status, paths in changes]
    agent = Agent(past.root, past.env)
    size = 1 if len(calls) <= MAX_TARGETS else MAX_TARGETS
    for start in range(0, len(calls), size):
        agent.send("PostToolBatch", tool_calls=calls[start : start + size])
    is_dirty = past.git("status", "--porcelain", "--ignored") != before
    past.git("update-ref", "--no-deref", "HEAD", commit)
    anchors = parse((past.root / HOOK_FILE).read_bytes(), HOOK_FILE).anchors
    return Step([paths[-1] for status, paths in changes if status != "D"], anchors, is_dirty)


def _call(status: str, paths: list[str]) -> dict[str, Any]:
    if program := {"D": "rm", "R": "mv"}.get(status):
        return {"tool_name": "Bash", "tool_input": {"command": shlex.join([program, *paths])}}
    return {"tool_name": "Write", "tool_input": {"file_path": paths[0]}}


def measure(clone: Path, count: int) -> bool:
    """Print one row, and say whether it meets the targets."""
    dirty_by_default = sum(step.is_dirty for step in steps(clone, count, "---\nschema: memhooks/v1\n---\n"))
    latest: list[str] = []
    anchors: list[str] = []
    has_filled = False
    counted = changed = files = covered = covered_by_latest = 0
    for step in steps(clone, count, "---\nanchors: file\n---\n"):
        if has_filled:
            counted += 1
            changed += step.is_dirty
            files += len(step.files)
            covered += len({*step.files} & {*anchors})
            covered_by_latest += len({*step.files} & {*latest})
        anchors, latest = step.anchors, [*dict.fromkeys([*reversed(step.files), *latest])][:CAP]
        has_filled = has_filled or len(anchors) >= CAP
    if not covered_by_latest:
        sys.exit(f"{clone} has too little history to fill a hook file")
    churn, coverage = changed / counted, covered / covered_by_latest
    print(
        f"| {name_of(clone)} | {dirty_by_default} | {changed} of {counted} ({churn:.1%}) "
        f"| {covered} of {files} | {covered_by_latest} | {coverage:.2f} |"
    )
    return not dirty_by_default and churn <= MOST_CHURN and coverage >= LEAST_COVERAGE


def main() -> int:
    parser = clones_parser(__doc__)
    parser.add_argument("--commits", type=int, default=500)
    args = parser.parse_args()
    print("| history | changed by default | changed with `file` | next files covered | by the latest 12 | ratio |")
    print("|---|---|---|---|---|---|")
    results = [measure(clone, args.commits) for clone in args.clones]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
