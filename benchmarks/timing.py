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


def fresh_install(folder: Path, commit: str = "", *, latest_pip: bool = False) -> Path:
    """The `bin` of a new venv that holds this project's wheel, or that of a commit, installed by the venv's own pip."""
    folder.mkdir(exist_ok=True)
    source = folder / "source" if commit else PROJECT
    if commit:
        replay.run(PROJECT, "git", "clone", "--quiet", "--shared", "--no-checkout", ".", str(source))
        replay.run(source, "git", "checkout", "--quiet", replay.run(PROJECT, "git", "rev-parse", commit).strip())
    replay.run(source, str(BIN / "uv"), "build", "--quiet", "--wheel", "--out-dir", str(folder / "dist"))
    replay.run(folder, sys.executable, "-m", "venv", "venv")
    if latest_pip:  # its launcher does not import `re`, as that of the pip that comes with Python 3.11 does
        replay.run(folder, str(folder / "venv/bin/pip"), "install", "--quiet", "--upgrade", "pip")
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


def ratios(cases: dict[str, Callable[[int], float]], unit: Callable[[], float], rounds: int) -> dict[str, float]:
    """Each case's median as a multiple of `unit`, which is timed just before and after it, since machines drift."""

    def in_units(case: Callable[[int], float]) -> Callable[[int], float]:
        def sample(turn: int) -> float:
            before, taken, after = unit(), case(turn), unit()
            return 2 * taken / (before + after)

        return sample

    return medians({name: in_units(case) for name, case in cases.items()}, rounds)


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
