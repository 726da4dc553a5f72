"""Play replay.py's tasks through the real hook: `python -m benchmarks.through_hook CLONE…`.

The subject is the prompt; then comes one whole-file read per file, and one edit per hunk. Nothing waits between calls,
as a model would, so a slow blame has less time here than in real use.
"""

import json
import re
import statistics
import subprocess
from pathlib import Path

from benchmarks import replay
from benchmarks.past import Past, clones_parser, name_of, past_of, tasks_of
from examples.agent import Agent

HUNK = re.compile(rb"^@@ -\d+(?:,\d+)? \+(\d+)(?:,(\d+))? @@.*\n", re.MULTILINE)


def edits_of(clone: Path, commit: replay.Commit, path: str) -> list[tuple[int, int, list[bytes]]]:
    """Each hunk without its outer context, as Agent.edit takes it. Line numbers allow for the hunks before."""
    command = ["git", "--literal-pathspecs", "diff", "-U3", "--no-renames", commit.parent, commit.sha, "--", path]
    _, *parts = HUNK.split(subprocess.run(command, cwd=clone, capture_output=True).stdout)
    edits = []
    for start, body in zip(parts[::3], parts[2::3], strict=True):
        lines = [line + b"\n" for line in body.split(b"\n") if line[:1] in (b" ", b"+", b"-")]
        changed = [at for at, line in enumerate(lines) if not line.startswith(b" ")]
        core = lines[changed[0] : changed[-1] + 1]
        replaced = sum(not line.startswith(b"+") for line in core)
        edits.append((max(int(start), 1) + changed[0], replaced, [line[1:] for line in core if line[:1] != b"-"]))
    return edits


def play(past: Past, task: replay.Task) -> tuple[str, str]:
    """What the agent was given before its first edit, and in all."""
    past.go_to(task.commit.parent)
    agent = Agent(past.root, past.env)
    files = [path for path in task.commit.files if not (past.root / path).is_dir()]
    early = [agent.prompt(task.prompt), *(agent.read(path) for path in files if (past.root / path).is_file())]
    late = [agent.edit(path, *edit) for path in files for edit in edits_of(past.clone, task.commit, path)]
    return "\n".join(early), "\n".join(early + late)


def main() -> None:
    args = clones_parser(__doc__, tasks=150).parse_args()
    for clone in args.clones:
        early_hits, hits, tokens = [], [], []
        with past_of(clone) as past:
            for task in tasks_of(clone, args.tasks):
                early, everything = play(past, task)
                wanted = re.compile(rf"(?m)^\d+\. commit ({'|'.join(sha[:8] for sha in task.cited)})")
                early_hits.append(bool(wanted.search(early)))
                hits.append(bool(wanted.search(everything)))
                tokens.append(len(everything.strip().encode()) / 4)
        result = {
            "history": name_of(clone),
            "tasks": len(hits),
            "before the first edit": round(statistics.mean(early_hits), 3),
            "by the end": round(statistics.mean(hits), 3),
            "mean tokens": round(statistics.mean(tokens)),
            "median tokens": round(statistics.median(tokens)),
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
