"""Hindsight's and claude-mem's Claude Code hooks timed beside ours: `python -m benchmarks.peer_hooks CLONE`.

Every figure is a whole process, as a multiple of `python -c pass` in the same run. A peer's hook is the shell command
in its plugin's hooks.json, and talks to its real server, which holds the latest commits. Hindsight's time includes
that server's work, so ours is also timed with the same server, alone and beside `local`.

claude-mem comes from npm. Claude Code runs its read hook in the background and waits for its prompt hook, which is
timed at its cheapest: on a private prompt, since any other makes the worker call a language model. Hindsight's plugin
is in no package, so it is timed only if you name a copy, here or in HINDSIGHT_PLUGIN.
"""

import argparse
import json
import os
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks import peers, replay, timing
from benchmarks.speed import Bench, report
from examples.agent import Agent
from scripts.memory_servers import ClaudeMem, Hindsight, Seed, install

COMMITS = 300  # as many as `Bench` picks its files from
PLUGIN_FOLDER = "hindsight-integrations/claude-code in a clone of vectorize-io/hindsight"
Cases = dict[str, Callable[[int], float]]


@dataclass(frozen=True)
class Plugin:
    """A Claude Code plugin, run in a bench's checkout and scratch home."""

    root: Path
    bench: Bench
    variables: dict[str, str]

    def time(self, agent: Agent, event: str, *, recalls: bool, **fields: Any) -> float:
        command = json.loads((self.root / "hooks/hooks.json").read_text())["hooks"][event][0]["hooks"][0]["command"]
        env = self.bench.past.env | self.variables | {"CLAUDE_PLUGIN_ROOT": str(self.root), "DO_NOT_TRACK": "1"}
        taken, reply = timing.seconds(["bash", "-c", command], agent.root, env, agent.payload(event, **fields))
        if (b"additionalContext" in reply) != recalls:
            raise RuntimeError(f"{self.root} was meant to {'recall' if recalls else 'be idle'} on {fields}: {reply!r}")
        return taken


def hindsight_cases(bench: Bench, root: Path, server: Hindsight) -> Cases:
    """Its only hook before the model is on a prompt, and is idle only if that has under five characters."""
    settings = Path(bench.past.env["HOME"], ".hindsight/claude-code.json")
    settings.parent.mkdir()
    address = {"hindsightApiUrl": server.url, "hindsightApiToken": server.key, "bankId": bench.past.root.name}
    settings.write_text(json.dumps(address | {"recallTypes": ["world"]}))  # observations need a language model
    plugin = Plugin(root, bench, {})

    def prompt(text: str, recalls: bool) -> float:
        return plugin.time(Agent(bench.past.root), "UserPromptSubmit", recalls=recalls, prompt=text)

    return {
        "idle prompt": lambda _: prompt("ok", False),
        "prompt that recalls": lambda turn: prompt(bench.prompts[turn % len(bench.prompts)], True),
    }


def claude_mem_cases(bench: Bench, worker: ClaudeMem) -> Cases:
    bun, script = install.claude_mem()
    path = f"{bun.parent}{os.pathsep}{bench.past.env['PATH']}"
    plugin = Plugin(script.parent.parent, bench, worker.variables() | {"PATH": path})
    files = [bench.past.root / name for name in bench.files]
    files = [file for file in files if file.stat().st_size >= 1500]  # it passes over smaller ones

    def read(turn: int, repeat: bool) -> float:
        agent = Agent(bench.past.root)
        tool = {"tool_name": "Read", "tool_input": {"file_path": str(files[turn % len(files)])}}
        taken = plugin.time(agent, "PreToolUse", recalls=True, **tool)
        return plugin.time(agent, "PreToolUse", recalls=False, **tool) if repeat else taken

    def prompt(_: int) -> float:
        return plugin.time(Agent(bench.past.root), "UserPromptSubmit", recalls=False, prompt="<private>ok</private>")

    return {
        "idle prompt": prompt,
        "idle read": lambda turn: read(turn, True),
        "read that recalls": lambda turn: read(turn, False),
    }


def our_cases(bench: Bench) -> Cases:
    cases = {f"idle {moment}": bench.hook(moment, repeat=True) for moment in ("prompt", "read")}
    return cases | {f"{moment} that recalls": bench.hook(moment) for moment in ("prompt", "read")}


def first_prompt(bench: Bench) -> Callable[[int], float]:
    """As in a real conversation, the start has come before it, and the cues' answers have been fetched ahead."""

    def case(turn: int) -> float:
        agent = bench.agent()
        agent.send("SessionStart", source="startup")
        bench.past.wait_for_jobs()
        payload = agent.payload("UserPromptSubmit", prompt=bench.prompts[turn % len(bench.prompts)])
        taken, reply = timing.seconds(agent.command, agent.root, bench.past.env, payload)
        shutil.rmtree(Path(bench.past.env["HOME"], ".cache/memhooks/prefetched"))  # the other cases go without
        if b"additionalContext" not in reply or b"could not ask" in reply:
            raise RuntimeError(f"our hook was meant to recall: {reply!r}")
        return taken

    return case


def connected(bench: Bench, server: Hindsight, *, local: bool = True) -> Bench:
    """Checked, because a hook that cannot reach its server would look fast."""
    past = bench.past
    peers.use_backends(past, [server], past.root.name, local=False)  # or its copies of commits would not show
    pack = bench.agent().prompt(bench.prompts[0])
    if f". {server.kind} " not in pack:
        raise RuntimeError(f"our hook cited nothing from {server.kind}:\n{pack}")
    peers.use_backends(past, [server], past.root.name, local=local)
    return bench


def latest_seeds(clone: Path) -> list[Seed]:
    """Dated tomorrow, as claude-mem keeps quiet about a file that is newer than its observations."""
    tomorrow = (date.today() + timedelta(days=1)).isoformat()
    commits = replay.read_history(clone)[-COMMITS:]
    return [replace(peers.seed_of(commit), date=tomorrow, paths=commit.files) for commit in commits]


def compare(bench: Bench, systems: dict[str, Cases], rounds: int) -> None:
    cases = {f"{system}: {name}": case for system, own in systems.items() for name, case in own.items()}
    taken = timing.ratios(cases, bench.bare, rounds)
    report("python -c pass", {"ms": min(bench.bare() for _ in range(rounds)) * 1000})
    for system, own in systems.items():
        report(system, {name: taken[f"{system}: {name}"] for name in own})


def beside_hindsight(prepared: Callable[[str], Bench], seeds: list[Seed], plugin: Path | None, rounds: int) -> None:
    with Hindsight() as server:
        alone, both = prepared("alone"), prepared("both")
        server.seed(alone.past.root.name, seeds)
        systems = {"hindsight": hindsight_cases(alone, plugin.resolve(), server)} if plugin else {}
        for name, bench in (("hindsight alone", alone), ("local and hindsight", both)):
            connected(bench, server, local=bench is both)
            systems[f"memhooks with {name}"] = our_cases(bench) | {"prompt after a start": first_prompt(bench)}
        compare(alone, systems, rounds)
    if not plugin:
        print(f"Hindsight's own hook was not timed. Set HINDSIGHT_PLUGIN to {PLUGIN_FOLDER}.")


def beside_claude_mem(bench: Bench, seeds: list[Seed], rounds: int) -> None:
    with ClaudeMem() as worker:
        worker.seed(bench.past.root.name, seeds)
        compare(bench, {"memhooks": our_cases(bench), "claude-mem": claude_mem_cases(bench, worker)}, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--only", choices=("hindsight", "claude-mem"))
    plugin = os.environ.get("HINDSIGHT_PLUGIN") or None
    parser.add_argument("--hindsight-plugin", type=Path, default=plugin, metavar="FOLDER", help=PLUGIN_FOLDER)
    args = parser.parse_args()
    if args.hindsight_plugin and not (args.hindsight_plugin / "hooks/hooks.json").is_file():
        parser.error(f"{args.hindsight_plugin} has no hooks/hooks.json; name {PLUGIN_FOLDER}")
    seeds = latest_seeds(args.clone)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        venv = timing.fresh_install(Path(folder))

        def prepared(name: str) -> Bench:
            return Bench(args.clone, Path(folder, name), venv).prepare()

        if args.only != "claude-mem":
            beside_hindsight(prepared, seeds, args.hindsight_plugin, args.rounds)
        if args.only != "hindsight":
            beside_claude_mem(prepared("plain"), seeds, args.rounds)


if __name__ == "__main__":
    main()
