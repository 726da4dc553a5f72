"""Hindsight and mem0 beside `local`, on replay.py's tasks: `python -m benchmarks.peers CLONE...`.

Both are real, with MiniLM embeddings, and are given the latest `--window` commits: each one's message and changed
paths, oldest first, so that a task finds only what came before it. The tasks are those that cite a commit in the
window. Each peer is asked with the prompt alone, as its own hooks ask, and through `memhooks recall` with the edited
lines: once as the only backend, and once beside `local`. No hook file has a cue.

What is unequal: `local` searches the whole history, so it has more to sift, and it alone can use line numbers. The
peers store the text as given, with no language model to extract facts. Hindsight runs without its reranker, and mem0
without its optional keyword and entity scores. The two biases of replay.py apply too.
"""

import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import replay
from benchmarks.past import Past, clones_parser, name_of, past_of
from scripts.memory_servers import Hindsight, Mem0, Seed
from scripts.memory_servers.server import Server

DEPTHS = (3, 10)
Ranks = dict[str, list[int | None]]  # for each way of asking, where each task's cited commit stood


def seed_of(commit: replay.Commit) -> Seed:
    paths = commit.files[: replay.MAX_FILES]
    text = f"{commit.subject}\n\n{commit.body}".strip() + f"\n\nFiles: {', '.join(paths)}"
    return Seed(text, time.strftime("%Y-%m-%d", time.gmtime(commit.time)), paths=paths, source=commit.sha)


def tasks_while_seeding(clone: Path, window: int, peers: Sequence[Server], bank: str) -> Iterator[replay.Task]:
    """Each task, at the point where the peers hold the window's earlier commits and no others."""
    history = replay.read_history(clone)
    commits = history[-window:]
    in_window = {commit.sha for commit in commits}
    tasks = {task.commit.sha: task for task in replay.mine_tasks(history, replay.POOL) if task.cited & in_window}
    waiting: list[Seed] = []
    for commit in commits:
        if commit.sha in tasks:
            for peer in peers:
                peer.seed(bank, waiting)
            waiting = []
            yield tasks[commit.sha]
        waiting.append(seed_of(commit))


def by_prompt(peer: Server, bank: str, prompt: str) -> list[str]:
    """The commits that a peer finds by itself, with its default floor and room for ten."""
    if isinstance(peer, Hindsight):
        body = {"query": prompt, "budget": "mid", "max_tokens": 8192}
        reply = peer.call("POST", f"/v1/default/banks/{bank}/memories/recall", body)
        return [hit["context"] for hit in reply["results"]]
    reply = peer.call("POST", "/search", {"query": prompt, "filters": {"user_id": bank}, "top_k": max(DEPTHS)})
    return [hit["metadata"]["source"] for hit in reply["results"]]


def use_backends(past: Past, peers: Sequence[Server], bank: str, *, local: bool) -> None:
    """Write the scratch home's config. The long deadline keeps a busy machine from costing a peer its answer."""
    names = ["local"] * local + [peer.kind for peer in peers]
    tables = "".join(peer.config(bank) for peer in peers)
    config = Path(past.env["HOME"], ".config/memhooks/config.toml")
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"[defaults]\nbackends = {json.dumps(names)}\ndeadline = 30\n{tables}")
    if peers:
        past.env["MEMORY_SERVER_KEY"] = peers[0].key  # the test servers share one


def routed(past: Past, task: replay.Task, peers: Sequence[Server], bank: str, *, local: bool) -> list[str]:
    """The commits in the pack."""
    use_backends(past, peers, bank, local=local)
    spans = replay.edited_spans(past.clone, task.commit)
    pack = json.loads(past.memhooks("recall", f"--prompt={task.prompt}", "--format", "json", "--", *spans))
    if pack["status"] not in ("ok", "empty"):
        raise RuntimeError(f"{task.commit.sha[:10]}: {pack['warnings']}")
    return [memory["id" if memory["backend"] == "local" else "source"] for memory in pack["memories"]]


def measure(clone: Path, window: int, peers: Sequence[Server], bank: str) -> Ranks:
    ranks: Ranks = defaultdict(list)
    with past_of(clone) as past:
        for task in tasks_while_seeding(clone, window, peers, bank):
            past.go_to(task.commit.parent)
            found = {"local": routed(past, task, [], bank, local=True)}
            for peer in peers:
                found[f"{peer.kind}, prompt alone"] = by_prompt(peer, bank, task.prompt)
                found[f"{peer.kind}, routed"] = routed(past, task, [peer], bank, local=False)
                found[f"{peer.kind} and local"] = routed(past, task, [peer], bank, local=True)
            for system, commits in found.items():
                ranks[system].append(next((rank for rank, sha in enumerate(commits) if sha in task.cited), None))
    return ranks


def report(label: str, ranks: Ranks) -> None:
    for system, own in ranks.items():
        hits = {f"hit@{depth}": sum(rank is not None and rank < depth for rank in own) for depth in DEPTHS}
        rates = {name: round(count / len(own), 3) for name, count in hits.items()}
        print(json.dumps({"clone": label, "system": system, "tasks": len(own), **rates}), flush=True)


def main() -> None:
    parser = clones_parser(__doc__)
    parser.add_argument("--window", type=int, default=1500, help="how many of the latest commits the peers hold")
    args = parser.parse_args()
    pooled: Ranks = defaultdict(list)
    with Hindsight() as hindsight, Mem0() as mem0:
        for number, clone in enumerate(args.clones):
            if not (ranks := measure(clone, args.window, [hindsight, mem0], f"clone-{number}")):
                raise SystemExit(f"no commit in {clone} cites one of the latest {args.window}")
            report(name_of(clone), ranks)
            for system, own in ranks.items():
                pooled[system] += own
    if len(args.clones) > 1:
        report("all", pooled)


if __name__ == "__main__":
    main()
