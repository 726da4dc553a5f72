"""What each signal earns on replay.py's tasks, as hit@10: `python -m benchmarks.ablation CLONE…`.

Cues are those that `suggest --write` drafts from the history before the task, redrafted every 15 tasks. Anchors are
the last 12 paths that the task's author had changed. Anchors steer only a recall that has no target.
"""

import json
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks import replay
from benchmarks.past import Past, clones_parser, name_of, past_of, tasks_of
from memhooks.local.commits import signals, task_search
from memhooks.queries.packs import recall
from memhooks.queries.scenes import scene_for

REDRAFT_EVERY = 15


def found(past: Past, prompt: str, targets: list[str], anchors: list[str] | None = None) -> set[str]:
    scene = scene_for(prompt, targets, str(past.root), edited_lately=anchors or [])
    return {memory.id for memory in recall(scene).memories}


def anchors_of(past: Past, commit: replay.Commit) -> list[str]:
    author = replay.run(past.clone, "git", "log", "-1", "--format=%ae", commit.sha).strip()
    log = past.git("log", "-12", "--no-merges", "--fixed-strings", f"--author={author}", "--name-only", "--format=")
    return [*dict.fromkeys(filter(None, log.splitlines()))][:12]


def drafted_hook_files(past: Past) -> dict[Path, bytes]:
    past.memhooks("suggest", "--write")
    names = past.git("ls-files", "--others", "--", "*MEMHOOKS.md").splitlines()
    return {past.root / name: (past.root / name).read_bytes() for name in names}


def variants(past: Past, task: replay.Task, hook_files: dict[Path, bytes]) -> dict[str, set[str]]:
    spans, files = replay.edited_spans(past.clone, task.commit), list(task.commit.files)
    for path in hook_files:
        path.write_bytes(b"")
    results = {
        "prompt, files and lines": found(past, task.prompt, spans),
        "without the prompt": found(past, "", spans),
        "without lines": found(past, task.prompt, files),
        "prompt alone": found(past, task.prompt, []),
        "prompt and anchors": found(past, task.prompt, [], anchors_of(past, task.commit)),
    }
    with mock.patch.object(task_search, "blames_of", return_value={}):
        results["without blame"] = found(past, task.prompt, spans)
    with mock.patch.object(signals.Signals, "add_file_history"):
        results["without file history"] = found(past, task.prompt, spans)
    for path, content in hook_files.items():
        path.write_bytes(content)
    return results | {"with cues": found(past, task.prompt, spans)}


def main() -> None:
    args = clones_parser(__doc__, tasks=150).parse_args()
    for clone in args.clones:
        tasks, hits = tasks_of(clone, args.tasks), Counter[str]()
        hook_files: dict[Path, bytes] = {}
        with past_of(clone) as past, mock.patch.dict("os.environ", past.env, clear=True):
            for number, task in enumerate(tasks):
                past.go_to(task.commit.parent)
                if number % REDRAFT_EVERY == 0:
                    for path in hook_files:
                        path.write_bytes(b"")
                    hook_files = drafted_hook_files(past)
                results = variants(past, task, hook_files)
                hits.update({name: int(bool(ids & task.cited)) for name, ids in results.items()})
                gained = results["with cues"] - results["prompt, files and lines"]
                hits["found by cues alone"] += bool(gained & task.cited)
        rates = {name: round(count / len(tasks), 3) for name, count in hits.items()}
        print(json.dumps({"history": name_of(clone), "tasks": len(tasks), **rates}), flush=True)


if __name__ == "__main__":
    main()
