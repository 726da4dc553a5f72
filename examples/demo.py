"""Play an agent's reads and edits through the real hook: `python -m examples.demo [REPOSITORY]`.

With a repository, the agent redoes its latest small change, in a throwaway clone. All of it runs in a scratch home.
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

NEEDED_VARIABLES = ("PATH", "SYSTEMROOT", "PATHEXT", "TEMP", "TMPDIR", "LANG")


@dataclass
class Task:
    prompt: str
    path: str
    line: int
    new_text: bytes


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        root = Path(scratch, "work")
        env = scratch_environment(scratch)
        if sys.argv[1:]:
            task = clone_before_latest_change(Path(sys.argv[1]).expanduser().resolve(), root)
            run(root, env, "init")
            play(Agent(root, env), task)
        else:
            history.build(root)
            history.write_transcript(root, Path(scratch))
            run(root, env, "init", is_shown=False)
            run(root, env, "import")
            play_example(root, env)


def scratch_environment(home: str) -> dict[str, str]:
    """Agents name their folders in variables of their own, so only the few that programs need are passed on."""
    config = Path(home, ".config/memhooks/config.toml")
    config.parent.mkdir(parents=True)
    config.write_text("[defaults]\ndeadline = 30\n", encoding="utf-8")  # a busy machine should show the same
    needed = {name: os.environ[name] for name in NEEDED_VARIABLES if name in os.environ}
    return needed | dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), home)


def run(root: Path, env: dict[str, str], command: str, *, is_shown: bool = True) -> None:
    if is_shown:
        print(f"$ memhooks {command}", flush=True)
    subprocess.run([MEMHOOKS, command], cwd=root, env=env, check=True, stdout=None if is_shown else subprocess.DEVNULL)


def play_example(root: Path, env: dict[str, str]) -> None:
    """The first two steps show one part of each reply, and the rest show it whole."""
    agent = Agent(root, env)
    read = agent.read(history.TOKENS)
    show(f"The agent opens {history.TOKENS}, and is given what you said last week", part(read, r"\d+\. conversation "))
    edit = agent.edit(history.CHARGE, 5, 1, [b"ATTEMPTS = 6\n"])
    show(f"It sets ATTEMPTS = 6 in {history.CHARGE}, and is warned", part(edit, "Warning"))
    agent, prompt = Agent(root, env), "Payments fail too often on slow days, make it more persistent"
    show(f'In a new conversation you say "{prompt}"', agent.prompt(prompt))
    show('You say "thanks"', agent.prompt("thanks"))


def part(injected: str, start: str) -> str:
    """The line of a reply that starts so, with what it quotes."""
    found = re.search(rf"^{start}.*(?:\n>.*)*", injected, re.MULTILINE)
    return found[0] if found else injected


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
