"""How often a hook speaks when it should not: `python -m benchmarks.silence CLONE…`.

Each off-topic prompt opens a conversation of its own, so the ledger hides nothing. Then the clone's latest commits are
replayed with every message replaced by "fix", "wip" or "update", and an agent reads and edits the busiest files.
"""

import json
import re
import subprocess
from collections import Counter
from itertools import cycle
from pathlib import Path

from benchmarks.past import Past, clones_parser, name_of, past_of
from examples.agent import Agent

MEMORY = re.compile(r"^\d+\. ", re.MULTILINE)
EMPTY_COMMITS = 500
BUSY_FILES = 20


def prompt_sets() -> dict[str, list[str]]:
    halves = Path(__file__).with_name("off_topic.txt").read_text(encoding="utf-8").split("\n---\n")
    sets = ([line for line in half.splitlines() if not line.startswith("#")] for half in halves)
    return dict(zip(("tuned on", "held out"), sets, strict=True))


def injecting(past: Past, prompts: list[str]) -> list[str]:
    return [prompt for prompt in prompts if MEMORY.search(Agent(past.root, past.env).prompt(prompt))]


def injected_from_empty_messages(past: Past, head: str) -> int:
    trees = past.git("log", "--first-parent", "--reverse", f"-{EMPTY_COMMITS}", "--format=%T", head).split()
    commit = (
        'commit refs/heads/empty\ncommitter Example <example@example.invalid> now\ndata <<E\n{}\nE\nM 040000 {} ""\n'
    )
    stream = "".join(map(commit.format, cycle(("fix", "wip", "update")), trees))
    importer = ["git", "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(importer, cwd=past.root, input=stream.encode(), check=True)
    past.go_to("empty")
    changes = Counter(past.git("log", "--name-only", "--format=").splitlines())
    busy = [path for path, _ in changes.most_common() if (past.root / path).is_file()][:BUSY_FILES]
    agent = Agent(past.root, past.env)
    replies = [agent.send("SessionStart", source="startup")]
    for path in busy:
        replies += [agent.prompt(f"fix and update {path}"), agent.read(path), agent.edit(path, 1, 1, [b"new\n"])]
    return len(re.findall(r"(?m)^\d+\. commit", "\n".join(replies)))


def main() -> None:
    for clone in clones_parser(__doc__).parse_args().clones:
        with past_of(clone) as past:
            past.go_to(past.clone_head)
            result: dict[str, object] = {"history": name_of(clone)}
            for label, prompts in prompt_sets().items():
                result[label] = {"prompts": len(prompts), "injecting": injecting(past, prompts)}
            result["commits injected from empty messages"] = injected_from_empty_messages(past, past.clone_head)
            print(json.dumps(result, ensure_ascii=False), flush=True)


if __name__ == "__main__":
    main()
