"""Run the benchmarks on some clones: `make bench CLONES="PATH…"`. Speed is measured on the longest history.

The last one installs the real Hindsight, and times its own hook too if HINDSIGHT_PLUGIN names a copy. The others that
download servers and models run apart: `peers`, `meaning` and the rest of `peer_hooks`. So do those that need a
project's transcripts or pull requests, but `folding` runs on any clone that has transcripts.
"""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks import conversations, replay
from benchmarks.past import BIN


def run(benchmark: str, *arguments: str) -> None:
    print(f"\n$ python -m benchmarks.{benchmark}", *arguments, flush=True)
    env = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([sys.executable, "-m", f"benchmarks.{benchmark}", *arguments], env=env, check=True)


def main(clones: list[str]) -> None:
    if not clones:
        sys.exit('name some git clones: make bench CLONES="../curl ../mpv"')
    for clone in clones:
        for options in (["--level", "edit"], ["--level", "file"], ["--system", "prompt"], ["--system", "file-log"]):
            run("replay", clone, *options)
        for benchmark in ("through_hook", "ablation", "silence", "anchors", "graph_step"):
            run(benchmark, clone)
        if replay.run(Path(clone), "git", "branch", "--list", conversations.BRANCH):
            run("folding", clone)
    run("worth", *clones)
    run("decisions")
    run("credentials", *clones)
    run("mistakes", *clones)
    run("check_speed", *clones)
    run("fanout")
    longest = max(clones, key=lambda clone: int(replay.run(Path(clone), "git", "rev-list", "--count", "HEAD")))
    run("speed", longest)
    run("servers", longest)
    run("peer_hooks", longest, "--only", "hindsight")


if __name__ == "__main__":
    main(sys.argv[1:])
