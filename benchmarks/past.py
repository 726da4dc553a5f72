"""A real history as it was just before a task, with the future out of reach."""

import argparse
import os
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks import replay

BIN = Path(sys.executable).parent
CODE = re.compile(r"\.(c|h|cc|cpp|go|rs|py|rb|js|ts|tsx|java|kt|swift)$")
NOT_PRODUCT = re.compile(r"(^|/)(tests?|t|spec|docs?|examples?|vendor|fixtures)/|[._](test|spec)\.|(^|/)test_")


class Past:
    """A checkout with no refs that borrows a clone's objects, and a scratch home for `memhooks`."""

    def __init__(self, clone: Path, scratch: Path, programs: Path = BIN) -> None:
        self.clone = clone
        self.clone_head = replay.run(clone, "git", "rev-parse", "HEAD").strip()
        self.root = scratch / "work"
        self.env = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}", "HOME": str(scratch), "LANG": "C.UTF-8"}
        replay.run(scratch, "git", "init", "-q", str(self.root))
        objects = replay.run(clone, "git", "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (self.root / ".git/objects/info/alternates").write_text(objects)

    def go_to(self, commit: str) -> None:
        self.git("checkout", "-qf", "--detach", commit)
        self.git("clean", "-fdq", "--exclude=MEMHOOKS.md")
        self.memhooks("index" if (self.root / "MEMHOOKS.md").exists() else "init")

    def wait_for_jobs(self) -> None:
        """Until the detached processes have finished, which they show by removing their markers."""
        give_up = time.monotonic() + 600
        while any(not path.suffix for path in self.root.glob(".git/memhooks/jobs/*")) and time.monotonic() < give_up:
            time.sleep(0.05)

    def git(self, *arguments: str) -> str:
        return replay.run(self.root, "git", *arguments)

    def memhooks(self, *arguments: str) -> str:
        return replay.run(self.root, "memhooks", *arguments, env=self.env)


@contextmanager
def past_of(clone: Path) -> Iterator[Past]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        yield Past(clone, Path(scratch))


def outside() -> dict[str, str]:
    """This process's environment, with its keys and registries, less what would lead to the user's own files."""
    return {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "MEMHOOKS_"))}


def clones_parser(description: str | None, *, tasks: int = 0) -> argparse.ArgumentParser:
    """A benchmark's command line: the clones, and `--tasks` where it has a default for that."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path, metavar="CLONE")
    if tasks:
        parser.add_argument("--tasks", type=int, default=tasks, help="how many tasks to take from each history")
    return parser


def tasks_of(clone: Path, count: int) -> list[replay.Task]:
    tasks = replay.mine_tasks(replay.read_history(clone), count)
    if not tasks:
        sys.exit(f"no commit in {clone} cites an earlier one")
    return tasks


def is_source(path: str) -> bool:
    """Code that is no test, example or vendored copy."""
    return bool(CODE.search(path)) and not NOT_PRODUCT.search(path)


def name_of(clone: Path) -> str:
    return clone.resolve().name.removesuffix(".git")


def parse_spans(arguments: list[str]) -> dict[str, list[tuple[int, int]]]:
    """`replay.edited_spans` as a request's paths."""
    paths: dict[str, list[tuple[int, int]]] = {}
    for argument in arguments:
        path, _, lines = argument.rpartition(":")
        start, _, end = lines.partition("-")
        if path and start.isdigit() and end.isdigit():
            paths.setdefault(path, []).append((int(start), int(end)))
        else:
            paths.setdefault(argument, [])
    return paths
