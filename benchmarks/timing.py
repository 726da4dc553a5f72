"""Timing whole processes of a wheel that is installed in a fresh venv."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import replay
from benchmarks.past import BIN

PROJECT = Path(__file__).parent.parent


def fresh_install(folder: Path) -> Path:
    """The `bin` of a new venv that holds this project's wheel, installed by that venv's own pip."""
    replay.run(PROJECT, str(BIN / "uv"), "build", "--quiet", "--wheel", "--out-dir", str(folder / "dist"))
    replay.run(folder, sys.executable, "-m", "venv", "venv")
    replay.run(folder, str(folder / "venv/bin/pip"), "install", "--quiet", str(next(folder.glob("dist/*.whl"))))
    return folder / "venv/bin"


def seconds(command: list[str], cwd: Path, env: dict[str, str], stdin: bytes = b"") -> tuple[float, bytes]:
    """How long a process took, and what it printed."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=env, input=stdin, capture_output=True, check=True)
    return time.perf_counter() - start, done.stdout


def medians(cases: dict[str, Callable[[int], float]], rounds: int) -> dict[str, float]:
    """Each case's median. The cases take turns, so that a busy moment costs them all alike; two rounds warm up."""
    samples = [{name: case(turn) for name, case in cases.items()} for turn in range(rounds + 2)]
    return {name: statistics.median(sample[name] for sample in samples[2:]) for name in cases}


def peak_megabytes(command: list[str], cwd: Path, env: dict[str, str]) -> float:
    """The most memory that a process and all below it held at once, from Linux's /proc."""
    peak = 0
    with subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _resident_kilobytes(process.pid))
            time.sleep(0.01)
    return peak / 1024


def _resident_kilobytes(pid: int) -> int:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = " ".join(file.read_text() for file in Path(f"/proc/{pid}/task").glob("*/children"))
    except OSError:  # it has just ended
        return 0
    return pages * 4 + sum(_resident_kilobytes(int(child)) for child in children.split())
