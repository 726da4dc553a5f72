"""What a hook and the first index cost: `python -m benchmarks.speed CLONE`, on a history of 40,000 commits or more.

Hooks are whole processes, as multiples of `python -c pass` in the same venv and run. The larger history is the clone's
latest 40,000 commits, replayed once or ten times over.
"""

import argparse
import json
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from benchmarks import timing
from benchmarks.past import Past, name_of
from examples.agent import Agent

FILES = 10
HOOK_FILE = "---\nrecall_queries:\n  - {}\n---\n"
NEW_LINE = b"    attempts = retry_count(limit, %d);\n"
RELEASE = "7f3b199"  # the last without the guard
MEMORY = "---\nid: m{number}\ntype: decision\ndate: 2025-01-01\npaths: [{path}]\n---\n{text}\n"


class Bench:
    """One checkout, with the files that recent commits changed and those commits' subjects as prompts."""

    def __init__(self, clone: Path, scratch: Path, venv: Path, copies: int = 0) -> None:
        scratch.mkdir()
        self.venv = venv
        self.past = past = Past(clone, scratch, venv)
        past.git("checkout", "-qf", "--detach", _replayed(past, copies) if copies else past.clone_head)
        changes = Counter(past.git("log", "-300", "--name-only", "--format=").splitlines())
        self.files = [path for path, _ in changes.most_common() if path and (past.root / path).is_file()][:FILES]
        self.prompts = [past.git("log", "-1", "--format=%s", "--", path).strip() for path in self.files]

    def prepare(self) -> "Bench":
        """Index, and read each file once, which caches its blame and its past. The root hook file has two cues."""
        cues = "\n  - ".join(f'"Why {prompt.replace(chr(34), "")}?"' for prompt in self.prompts[:2])
        (self.past.root / "MEMHOOKS.md").write_text(HOOK_FILE.format(cues))
        self.past.memhooks("recall", *self.files)
        for path in self.files:
            self.agent().read(path)
            self.past.wait_for_jobs()
        return self

    def add_hook_files(self, count: int) -> "Bench":
        for number in range(count):
            folder = self.past.root / f"packages/{number % 50}/{number}"
            folder.mkdir(parents=True)
            (folder / "MEMHOOKS.md").write_text(HOOK_FILE.format(f"Why is part {number} split off?"))
        return self

    def add_memories(self, count: int) -> "Bench":
        messages = self.past.git("log", f"-{count}", "--format=%B%x00").split("\0")[:count]
        paths = self.files + self.past.git("ls-files").splitlines()
        store = self.past.root / ".memhooks/memories"
        store.mkdir(parents=True)
        for number, text in enumerate(messages):
            content = MEMORY.format(number=number, path=paths[number % len(paths)], text=f"Noted: {text.strip()}")
            (store / f"m{number}.md").write_text(content)
        return self

    def bare(self) -> float:
        return timing.seconds([str(self.venv / "python"), "-c", "pass"], self.past.root, self.past.env)[0]

    def hook(self, moment: str, *, repeat: bool = False) -> Callable[[int], float]:
        """A case that times a prompt, read or edit in a new conversation; with `repeat`, its second time."""

        def case(turn: int) -> float:
            agent, path, prompt = self.agent(), self.files[turn % FILES], self.prompts[turn % FILES]
            file = self.past.root / path
            text = file.read_bytes()
            if moment != "prompt":
                agent.prompt(prompt)
            for count in range(1 + repeat):
                if moment == "prompt":
                    payload = agent.payload("UserPromptSubmit", prompt=prompt)
                elif moment == "read":
                    payload = agent.payload("PostToolUse", tool_name="Read", tool_input={"file_path": str(file)})
                else:
                    change = agent.make_edit(path, text.count(b"\n") // 2 + 1, 1, [NEW_LINE % count])
                    payload = agent.payload("PostToolUse", **change)
                taken, reply = timing.seconds(agent.command, agent.root, self.past.env, payload)
            assert not (repeat and reply), "this hook was meant to be idle"
            if moment == "edit":
                file.write_bytes(text)
            self.past.wait_for_jobs()
            return taken

        return case

    def agent(self) -> Agent:
        return Agent(self.past.root, self.past.env, str(self.venv / "memhooks"))

    def bug_report(self) -> Callable[[int], float]:
        """A prompt that quotes a message from the code, so that the hook searches the tree for it."""
        message = self.past.git("grep", "-ohE", '"[A-Z][a-z]+( [a-z]+){4,}', "--", *self.files).splitlines()[0]

        def case(turn: int) -> float:
            agent = self.agent()
            payload = agent.payload("UserPromptSubmit", prompt=f'Since last week it fails with {message}". Why?')
            return timing.seconds(agent.command, agent.root, self.past.env, payload)[0]

        return case

    def unread_edit(self, turn: int) -> float:
        """The guard studies a file's past when it is read. This one never was."""
        shutil.rmtree(self.past.root / ".git/memhooks/dossiers", ignore_errors=True)
        return self.hook("edit")(turn)

    def cold_blame(self, turn: int) -> float:
        shutil.rmtree(self.past.root / ".git/memhooks/blame")
        return self.hook("read")(turn)


def _replayed(past: Past, copies: int) -> str:
    log = past.git("log", "-40000", "--no-merges", "--reverse", "--format=%T%B%x00", past.clone_head)
    commits = [(entry.lstrip()[:40], entry.lstrip()[40:].encode()) for entry in log.split("\0")[:-1]]
    start = int(time.time()) - 600 * copies * len(commits)
    layout = (
        b'commit refs/heads/replayed\ncommitter Example <e@example.invalid> %d +0000\ndata %d\n%s\nM 040000 %s ""\n'
    )
    stream = b"".join(
        layout % (start + 600 * number, len(message), message, tree.encode())
        for number, (tree, message) in enumerate(commits * copies)
    )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=past.root, input=stream, check=True)
    return "replayed"


def first_index(bench: Bench) -> dict[str, float]:
    past = bench.past
    command = [str(bench.venv / "memhooks"), "index"]

    def from_nothing(measure: Callable[[], float]) -> float:
        past.wait_for_jobs()
        shutil.rmtree(past.root / ".git/memhooks", ignore_errors=True)
        return measure()

    log = ["git", "log", "--name-only"]
    cases = {
        "log": lambda _: from_nothing(lambda: timing.seconds(log, past.root, past.env)[0]),
        "index": lambda _: from_nothing(lambda: timing.seconds(command, past.root, past.env)[0]),
    }
    taken = timing.medians(cases, rounds=3)
    peak = from_nothing(lambda: timing.peak_megabytes(command, past.root, past.env))
    return {"times git log": taken["index"] / taken["log"], "seconds": taken["index"], "peak MB": peak}


def hook_costs(bench: Bench, rounds: int) -> dict[str, float]:
    cases = {f"{moment} that recalls": bench.hook(moment) for moment in ("prompt", "read", "edit")}
    cases |= {f"idle {moment}": bench.hook(moment, repeat=True) for moment in ("read", "edit")}
    cases["bug report"] = bench.bug_report()
    return timing.ratios(cases, bench.bare, rounds) | {"bare ms": min(bench.bare() for _ in range(rounds)) * 1000}


def edits_against(old: Bench, new: Bench, rounds: int) -> dict[str, float]:
    """Edits with nothing to warn of, each as a multiple of the same edit's hook in `old` a moment before."""

    def relative(make: Callable[[Bench], Callable[[int], float]]) -> Callable[[int], float]:
        return lambda turn: 1 / make(old)(turn) * make(new)(turn)

    cases = {"edit that recalls": relative(lambda bench: bench.hook("edit"))}
    cases["idle edit"] = relative(lambda bench: bench.hook("edit", repeat=True))
    unread = {"edit of a file never read": relative(lambda bench: bench.unread_edit)}
    return timing.medians(cases, rounds) | timing.medians(unread, FILES)


def growth(small: Bench, large: Bench, rounds: int) -> dict[str, float]:
    moments = ("prompt", "read")
    cases = {f"{moment} {bench is large}": bench.hook(moment) for moment in moments for bench in (small, large)}
    taken = timing.medians(cases, rounds)
    return {moment: taken[f"{moment} True"] / taken[f"{moment} False"] for moment in moments}


def report(label: str, figures: dict[str, float]) -> None:
    print(json.dumps({"case": label} | {name: round(value, 2) for name, value in figures.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--quick", action="store_true", help="leave out indexing, and the larger history and trees")
    parser.add_argument("--against", default=RELEASE, metavar="COMMIT", help="of ours, to compare edits with")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        venv = timing.fresh_install(Path(folder))

        def bench(name: str, copies: int = 0) -> Bench:
            return Bench(args.clone, Path(folder, name), venv, copies)

        plain = bench("plain")
        report("hooks", hook_costs(plain.prepare(), args.rounds))
        plain.venv = timing.fresh_install(Path(folder, "later"), latest_pip=True)
        report("hooks, installed by the latest pip", hook_costs(plain, args.rounds))
        plain.venv = venv
        old = Bench(args.clone, Path(folder, "old"), timing.fresh_install(Path(folder, "earlier"), args.against))
        report(f"against {args.against}", edits_against(old.prepare(), plain, args.rounds))
        if not args.quick:
            report("blame not cached", {"slowest seconds": max(map(plain.cold_blame, range(FILES)))})
            report(f"first index of {name_of(args.clone)}", first_index(plain))
            report("10,000 memories", hook_costs(bench("stored").add_memories(10_000).prepare(), args.rounds))
            report(
                "2,000 hook files", growth(plain.prepare(), bench("wide").add_hook_files(2000).prepare(), args.rounds)
            )
            report("ten times the commits", growth(bench("once", 1).prepare(), bench("ten", 10).prepare(), args.rounds))


if __name__ == "__main__":
    main()
