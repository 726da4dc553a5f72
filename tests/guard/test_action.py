"""The Action's own script, run by bash as a runner would, in this environment instead of a new one."""

import os
import subprocess
import sys

import pytest
import yaml

from tests.guard import FIXED, POST, RETRY
from tests.support import PROJECT_ROOT

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it makes a symbolic link")


def test_a_warning_annotates_its_lines_and_fails_the_step_unless_told_not_to(billing, tmp_path):
    step = yaml.safe_load((PROJECT_ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    (tmp_path / "memhooks").symlink_to(sys.prefix)
    base, tip = billing.git("rev-parse", "HEAD"), billing.commit("Try again", {"pay.py": FIXED.replace(POST, RETRY)})

    def run(**changed):
        given = {"RANGE": "", "BASE": base, "TIP": tip, "FAIL": "true"} | changed
        assert given.keys() == step["env"].keys()
        command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
        environment = {**os.environ, **given, "RUNNER_TEMP": str(tmp_path)}
        done = subprocess.run(command, cwd=billing.root, env=environment, capture_output=True, text=True)
        return done.returncode, done.stdout.startswith("::warning file=pay.py,line=8,")

    assert run() == (1, True)
    assert run(FAIL="false", BASE="0" * 40) == (0, True)
    assert run(FAIL="false", RANGE="nothing..HEAD") == (2, False)
