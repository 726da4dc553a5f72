"""Play an agent's prompt, read and edit through the real hook: `python -m examples.demo [REPOSITORY]`.

With a repository, the agent redoes its latest small change, in a throwaway clone.
"""

import os
import re
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path

from examples import history
from examples.agent import MEMHOOKS, Agent


@dataclass
class Task:
    prompt: str
    path: str
    line: int
    new_text: bytes


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "work")
        if sys.argv[1:]:
            task = clone_before_latest_change(Path(sys.argv[1]).expanduser().resolve(), root)
        else:
            history.build(root)
            task = Task(
                "Payments fail too often on slow days, make it more persistent", history.CHARGE, 5, b"ATTEMPTS = 8\n"
            )
        env = os.environ | {f"XDG_{kind}_HOME": scratch for kind in ("CONFIG", "CACHE", "DATA")}
        print("$ memhooks init", flush=True)
        subprocess.run([MEMHOOKS, "init"], cwd=root, env=env, check=True)
        play(Agent(root, env), task)


def play(agent: Agent, task: Task) -> None:
    show(f'The user says "{task.prompt}"', agent.prompt(task.prompt))
    show(f"The agent reads {task.path}", agent.read(task.path))
    show(f"The agent edits {task.path}:{task.line}", agent.edit(task.path, task.line, 1, [task.new_text]))
    show('The user says "thanks"', agent.prompt("thanks"))


def show(step: str, injected: str) -> None:
    print(f"\n== {step}\n")
    print(textwrap.indent(injected or "(MemHooks stays silent)", "   "))


def clone_before_latest_change(source: Path, root: Path) -> Task:
    git(source.parent, "clone", "--quiet", "--shared", "--no-checkout", str(source), str(root))
    for commit in git(root, "rev-list", "--no-merges", "--min-parents=1", "--max-count=200", "HEAD").split():
        shown = git(root, "show", "--format=%s", "--unified=0", "--diff-filter=M", "--no-color", "--no-prefix", commit)
        change = re.search(r"^\+\+\+ (?!.*\.(?:md|lock|txt)$)([^\t\n\"]+).*\n@@ -([1-9]\d*)", shown, re.MULTILINE)
        if change and shown.count("\ndiff --git") <= 3:
            git(root, "checkout", "--quiet", "--detach", f"{commit}^")
            return Task(shown.partition("\n")[0], change[1], int(change[2]), b"the agent's new line\n")
    sys.exit(f"{source} has no recent commit that changes a few existing files, so there is nothing to replay")


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder if folder.is_dir() else None, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode(errors="replace").strip())
    return done.stdout.decode(errors="replace")


if __name__ == "__main__":
    main()
