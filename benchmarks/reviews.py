"""Pull requests as a source: `python -m benchmarks.reviews lines|worth CLONE BACKUP`.

`lines`: is a long thread among the first five memories of `recall FILE:LINE`, for the line where its code stands at
HEAD? That line is found without the product, in two ways. By `git diff`, from the thread's hunk to its pull request's
last commit and on to HEAD; and as the only line of the file with that text.

`worth`: ordinary commits are played through the hook, with no pull requests and with those that had ended by then.
`--sheet` writes what has no grade yet, for a judge; reviews_grades.tsv holds a model's grades for secp256k1.
"""

import argparse
import json
import os
import random
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks import replay
from benchmarks.past import Past, past_of
from benchmarks.through_hook import edits_of
from examples.agent import Agent
from memhooks import api

GRADES = """Judge each memory as the engineer who is about to make this change, and has the code but not the history.
2 useful: it gives a reason, constraint, earlier failure or precedent that bears on this very change.
1 related: same function or feature, but it says nothing that would affect the change.
0 noise: another subject, a sweep through many files, or a message that says nothing.
"""
LONG_THREAD = 200
FIRST = 5
HUNK = re.compile(r"(?m)^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")
CITED = re.compile(r"(?m)^\d+\. (?:commit (\w{8})|\S+/pull/([^\s,]+))[^\n]*\n((?:>[^\n]*\n?)*)")
PRODUCT_CODE = re.compile(r"(?!.*(?:test|bench|example)).*\.(?:c|h|cc|cpp|go|rs|py|rb|js|ts|java)")
CHORE = re.compile(r"(?i)\b(revert|bump|typos?|release|merge|docs?|lint|format)\b")
TASK_POOL, BYSTANDERS, MOST_EDITS = 600, 3, 6

Json = dict[str, Any]


def pulls_in(backup: Path) -> Iterator[tuple[Path, Json]]:
    return ((file, json.loads(file.read_bytes())) for file in sorted(backup.glob("pulls/*.json")))


def long_threads(backup: Path) -> Iterator[tuple[Json, Json]]:
    """Each as its pull request and its first comment."""
    for _, whole in pulls_in(backup):
        lengths: Counter[int] = Counter()
        for comment in whole["comments"]:
            lengths[comment.get("in_reply_to_id") or comment["id"]] += len(comment["body"])
        yield from ((whole["pull"], first) for first in whole["comments"] if lengths[first["id"]] >= LONG_THREAD)


def diff(root: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "diff", "--patience", "-U0", *arguments], cwd=root, capture_output=True)
    return done.stdout.decode(errors="replace")


def carried(line: int, patch: str) -> int | None:
    """Where a line is after a patch; None if the patch changes it."""
    shift = 0
    for start, old, new in ((int(a), int(b or 1), int(c or 1)) for a, b, c in HUNK.findall(patch)):
        if start <= line < start + old:
            return None
        shift += (new - old) * (start < line)
    return line + shift


@cache
def names_at_head(past: Past, commit: str) -> dict[str, str]:
    rows = diff(past.root, "--name-status", "--diff-filter=RD", "-M", commit, "HEAD").splitlines()
    return {fields[1]: "".join(fields[2:]) for fields in (row.split("\t") for row in rows)}


def shown(past: Past, commit: str, path: str) -> bytes:
    return subprocess.run(["git", "show", f"{commit}:{path}"], cwd=past.root, capture_output=True).stdout


def by_git(past: Past, pull: Json, path: str, code: list[str]) -> tuple[str, int] | None:
    """The line above must stand with it, or git could pair any brace. What was never merged goes straight to HEAD."""
    commit = pull["head"]["sha"] if pull.get("merged_at") else "HEAD"
    (past.root.parent / "hunk").write_text("\n".join([*code, "the end of the hunk\n"]))
    (past.root.parent / "file").write_bytes(shown(past, commit, path))
    patch = diff(past.root.parent, "--no-index", "hunk", "file")
    line, name = carried(len(code), patch), names_at_head(past, commit).get(path, path)
    if not (line and name) or carried(len(code) - 1, patch) != line - 1:
        return None
    line = carried(line, diff(past.root, f"{commit}:{path}", f"HEAD:{name}"))
    return (name, line) if line else None


def by_text(past: Past, pull: Json, path: str, code: list[str]) -> tuple[str, int] | None:
    file = past.root / path
    lines = [line.strip() for line in file.read_text(errors="replace").split("\n")] if file.is_file() else []
    return (path, lines.index(code[-1].strip()) + 1) if lines.count(code[-1].strip()) == 1 else None


def measure_lines(past: Past, backup: Path) -> None:
    past.go_to(past.clone_head)
    past.memhooks("import", "github", "--from", str(backup))
    os.environ.clear()
    os.environ.update(past.env)

    @cache
    def first_sources(path: str, line: int) -> list[str]:
        return [memory["source"] for memory in api.recall("", [f"{path}:{line}"], cwd=past.root)["memories"][:FIRST]]

    threads = [*long_threads(backup)]
    for label in (by_git, by_text):
        places, missed = 0, []
        for pull, first in threads:
            hunk = [line for line in first["diff_hunk"].split("\n")[1:] if line[:1] in ("+", "-", " ")]
            code = [line[1:] for line in hunk if line[0] != "-"]
            if code and hunk[-1][0] != "-" and (place := label(past, pull, first["path"], code)):
                places += 1
                if first["html_url"] not in first_sources(*place):
                    missed.append(f"{place[0]}:{place[1]} {first['html_url']}")
        result = {"lines found": label.__name__, "long threads": len(threads), "standing": places}
        print(json.dumps(result | {"in the first five": round(1 - len(missed) / places, 3), "missed": missed}))


def ordinary_tasks(clone: Path, count: int, skip: int) -> list[replay.Commit]:
    pool = [one for one in replay.read_history(clone)[-TASK_POOL:] if len(one.files) <= replay.MAX_FILES]
    pool = [one for one in pool if len(one.subject.split()) >= 4 and not CHORE.search(one.subject)]
    pool = [one for one in pool if 1 <= len(code_in(one.files)) <= 3]
    random.Random(0).shuffle(pool)
    return sorted(pool[skip : skip + count], key=lambda commit: commit.time)


def code_in(paths: tuple[str, ...] | list[str]) -> list[str]:
    return [path for path in paths if PRODUCT_CODE.fullmatch(path)]


def play(past: Past, task: replay.Commit) -> str:
    """The subject is the prompt. The agent reads some neighbouring files, then its own, and edits those."""
    paths = [path for path in code_in(task.files) if (past.root / path).is_file()]
    near = code_in(past.git("ls-tree", "--name-only", "HEAD", f"{Path(code_in(task.files)[0]).parent}/").splitlines())
    near = [path for path in near if path not in task.files]
    read = [*random.Random(task.sha).sample(near, min(BYSTANDERS, len(near))), *paths]
    past.memhooks("recall", "--", *read)  # stands in for the seconds in which a model thinks and blame finishes
    agent = Agent(past.root, past.env)
    replies = [agent.prompt(replay.HASH.sub("", task.subject)), *map(agent.read, read)]
    edits = [(path, *edit) for path in paths for edit in edits_of(past.clone, task, path)]
    return "\n".join([*replies, *(agent.edit(*edit) for edit in edits[:MOST_EDITS])])


def injected(past: Past, tasks: list[replay.Commit], backup: Path | None) -> Iterator[tuple[replay.Commit, str]]:
    (config := past.root.parent / ".config/memhooks/config.toml").parent.mkdir(parents=True)
    config.write_text("deadline = 10\n")
    (known := past.root.parent / "backup/pulls").mkdir(parents=True)
    times = {file: whole["pull"]["updated_at"] for file, whole in (pulls_in(backup) if backup else ())}
    for task in tasks:
        past.go_to(task.parent)
        written = int(past.git("log", "-1", "--format=%at", task.sha))
        for file in [file for file, time in times.items() if datetime.fromisoformat(time).timestamp() < written]:
            (known / file.name).symlink_to(file)
            del times[file]
        if any(known.iterdir()):
            past.memhooks("import", "github", "--from", str(known.parent))
        for link in known.iterdir():
            link.unlink()
        yield task, play(past, task)


def measure_worth(clone: Path, backup: Path, tasks: list[replay.Commit], sheet: Path | None) -> None:
    rows = Path(__file__).with_name("reviews_grades.tsv").read_text().splitlines()
    grades = {(task, memory): int(grade) for task, memory, grade in (row.split("\t") for row in rows)}
    ungraded: dict[replay.Commit, dict[str, str]] = {}
    for source in (None, backup):
        counts: Counter[str] = Counter()
        with past_of(clone) as past:
            for task, text in injected(past, tasks, source):
                counts["tokens"] += len(text.encode()) // 4
                found = []
                for sha, review, quote in CITED.findall(text):
                    name = review or sha + "+" * ("> From its pull request" in quote)
                    found.append(grade := grades.get((task.sha[:8], name)))
                    verdict = "ungraded" if grade is None else ("noise", "related", "useful")[grade]
                    counts.update(["memories", verdict, *["reviews", f"{verdict} reviews"] * bool(review)])
                    if grade is None:
                        ungraded.setdefault(task, {})[name] = quote
                counts["tasks helped"] += 2 in found
        print(json.dumps({"with reviews": bool(source), "tasks": len(tasks), **dict(sorted(counts.items()))}))
    if sheet:
        parts = [GRADES]
        for task, quotes in ungraded.items():
            change = replay.run(clone, "git", "show", "-U2", "--format=%B", task.sha, "--", *code_in(task.files))
            parts += [f"===== TASK {task.sha[:8]}", change[:2000]]
            parts += [f"--- MEMORY {name}\n{quotes[name][:900]}" for name in sorted(quotes)]
        sheet.write_text("\n".join(parts))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("lines", "worth"))
    parser.add_argument("clone", type=Path)
    parser.add_argument("backup", type=Path, help="a folder that github-metadata-backup wrote")
    parser.add_argument("--tasks", type=int, default=12)
    parser.add_argument("--skip", type=int, default=20, help="pass over this many tasks; the first 20 were tuned on")
    parser.add_argument("--sheet", type=Path)
    args = parser.parse_args()
    clone, backup = args.clone.resolve(), args.backup.resolve()
    if args.measure == "worth":
        measure_worth(clone, backup, ordinary_tasks(clone, args.tasks, args.skip), args.sheet)
    else:
        with past_of(clone) as past:
            measure_lines(past, backup)


if __name__ == "__main__":
    main()
