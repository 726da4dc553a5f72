"""A real git repository and the real `memhooks` command, for tests."""

import json
import os
import subprocess
import sys
from pathlib import Path

PROJECT_ROOT = Path(__file__).parent.parent
MEMHOOKS = str(Path(sys.executable).parent / "memhooks")


def memhooks(*arguments, cwd, stdin="", env=None, status=0):
    """Run the command; `status` is the exit status it must have, or None for any."""
    done = subprocess.run(
        [MEMHOOKS, *map(str, arguments)],
        cwd=cwd,
        input=stdin,
        env={**os.environ, **(env or {})},
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert status in (None, done.returncode), f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    assert "Traceback" not in done.stderr, done.stderr
    return done


class Project:
    """A work tree to fill with files and commits."""

    def __init__(self, root, *init_options, init=True):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        if init:
            self.git("init", "-q", "-b", "main", *init_options)

    def git(self, *arguments, env=None):
        done = subprocess.run(
            ["git", *map(str, arguments)], cwd=self.root, env={**os.environ, **(env or {})}, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode(errors="replace").strip()

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def commit(self, message, files=None, date=None):
        """Write `files` (name: content), commit everything and return the hash."""
        for name, content in (files or {}).items():
            self.write(name, content)
        self.git("add", "-A")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date} if date else {}
        self.git("commit", "-q", "--allow-empty", "-m", message, env=dates)
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, **options):
        return memhooks(*arguments, **{"cwd": self.root, **options})

    def json(self, *arguments, **options):
        return json.loads(self.run(arguments[0], "--format", "json", *arguments[1:], **options).stdout)


def write_config(text):
    """The user's config, in the test's scratch home."""
    path = Path(os.environ["HOME"]) / ".config/memhooks/config.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
