"""What `memhooks import` costs beside parsing its JSON: `python -m benchmarks.importing CLONE`.

CLONE keeps its real Claude Code transcripts on the branch entire/checkpoints/v1, as entireio/cli does. They are laid
out in a scratch HOME as if they had been held in a checkout of it. Each import is a whole process and builds the index.
The very first also compiles the secret scanner's rules, which happens once on a machine.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from benchmarks import replay, timing
from benchmarks.past import BIN

BRANCH = "entire/checkpoints/v1"
PARSE = """
import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).iterdir():
    for line in file.read_text().split("\\n"):
        try:
            json.loads(line)
        except ValueError:
            pass
"""


def lay_out(clone: Path, root: Path, folder: Path) -> None:
    """Write the longest copy of each conversation."""
    folder.mkdir(parents=True)
    for name in replay.run(clone, "git", "ls-tree", "-r", "--name-only", BRANCH).splitlines():
        if name.endswith("/full.jsonl"):
            data = subprocess.run(["git", "show", f"{BRANCH}:{name}"], cwd=clone, capture_output=True).stdout
            held_in = min(re.findall(rb'"cwd":"([^"]{2,})"', data), key=len, default=bytes(root))
            if ids := re.findall(rb'"sessionId":"([0-9a-f-]{36})"', data):
                file, data = folder / f"{ids[-1].decode()}.jsonl", data.replace(held_in, bytes(root))
                if not file.exists() or file.stat().st_size < len(data):
                    file.write_bytes(data)


def seconds(command: list[str], root: Path, env: dict[str, str]) -> tuple[float, float]:
    """On the clock, and of the processor."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    return timing.seconds(command, root, env)[0], sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def measure(clone: Path, home: Path, rounds: int) -> dict[str, object]:
    root, folder = home / "work", home / ".claude/projects/work"
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}
    replay.run(home, "git", "clone", "--quiet", "--shared", str(clone.absolute()), str(root))
    timing.seconds([str(BIN / "memhooks"), "init"], root, env)
    lay_out(clone, root, folder)
    command, samples = [str(BIN / "memhooks"), "import"], defaultdict(list)

    def start_over() -> None:
        for kept in (".local/share/memhooks/conversations", ".cache/memhooks/conversations"):
            shutil.rmtree(home / kept, ignore_errors=True)

    for _ in range(rounds):
        samples["parse"].append(seconds([sys.executable, "-c", PARSE, str(folder)], root, env))
        shutil.rmtree(home / ".cache/memhooks/scanner", ignore_errors=True)
        for case in ("very first", "first"):
            start_over()
            samples[case].append(seconds(command, root, env))
        samples["second"].append(seconds(command, root, env))
    start_over()
    peak = timing.peak_megabytes(command, root, env)

    def ratio(case: str, base: str) -> dict[str, float]:
        pairs = [*zip(samples[case], samples[base], strict=True)]
        kinds = enumerate(("clock", "processor"))
        return {kind: round(statistics.median(one[at] / other[at] for one, other in pairs), 3) for at, kind in kinds}

    return {
        "transcripts": len([*folder.iterdir()]),
        "megabytes": round(sum(file.stat().st_size for file in folder.iterdir()) / 1e6),
        "seconds to parse": round(statistics.median(processor for _, processor in samples["parse"]), 2),
        "very first import / parsing": ratio("very first", "parse"),
        "import / parsing": ratio("first", "parse"),
        "second import / import": ratio("second", "first"),
        "peak megabytes": round(peak),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path, help="a git repository; it is only read")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        print(json.dumps(measure(args.clone, Path(scratch).resolve(), args.rounds), indent=2))


if __name__ == "__main__":
    main()
