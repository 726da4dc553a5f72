"""The real pre-commit installs MemHooks from this repository's HEAD, and runs its hook."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import PROJECT_ROOT, Project

pytestmark = pytest.mark.real

PRE_COMMIT = [sys.executable, "-m", "uv", "tool", "run", "--python", sys.executable, "pre-commit==4.7.0"]
# Taken before the test swaps HOME, which holds the package registry's settings.
ENVIRONMENT = {**os.environ, "UV_CACHE_DIR": str(Path.home() / ".cache/memhooks-tests/uv")}


def test_an_error_or_a_repeat_stops_the_commit_and_a_warning_is_shown(project, tmp_path):
    def run(*options):
        project.git("add", "-A")
        environment = ENVIRONMENT | {"PRE_COMMIT_HOME": str(tmp_path / "pre-commit")}
        return subprocess.run(
            [*PRE_COMMIT, "run", *options], cwd=project.root, env=environment, capture_output=True, text=True
        )

    head = Project(PROJECT_ROOT, init=False).git("-c", "safe.directory=*", "rev-parse", "HEAD")
    ids = "{id: memhooks-validate}, {id: memhooks-check}, {id: memhooks-check-message}"
    hook = f"{{repo: '{PROJECT_ROOT}', rev: '{head}', hooks: [{ids}]}}"
    project.write(".pre-commit-config.yaml", f"repos: [{hook}]\n")
    project.write("auth/MEMHOOKS.md", "---\ntags: [a\n---\n")
    done = run()
    assert done.returncode == 1 and "auth/MEMHOOKS.md:2: error" in done.stdout, done.stdout + done.stderr

    project.write("auth/MEMHOOKS.md", "---\nrecall_queries: auth\n---\n")
    done = run()
    assert done.returncode == 0 and "[weak-cue]" in done.stdout, done.stdout + done.stderr

    project.commit("Start", {"wait.py": "SECONDS = 30\n"})
    project.commit("Wait longer", {"wait.py": "SECONDS = 900\n"})
    project.git("revert", "--no-edit", "HEAD")
    project.write("wait.py", "SECONDS = 900\n")
    done = run()
    assert done.returncode == 1 and "Warning: wait.py:1 repeats" in done.stdout, done.stdout + done.stderr
    for trailer, status in (("", 1), (f"Repeats: {project.git('rev-parse', 'HEAD')}", 0)):
        message = project.write(".git/COMMIT_EDITMSG", f"Wait longer after all\n\n{trailer}\n")
        done = run("memhooks-check-message", "--hook-stage", "commit-msg", "--commit-msg-filename", message)
        assert done.returncode == status, done.stdout + done.stderr
