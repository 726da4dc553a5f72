"""The GitHub Actions workflow, held by actionlint and against the Makefile."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.support import PROJECT_ROOT

pytestmark = pytest.mark.real

VERSION = "1.7.12"
FOLDER = Path.home() / f".cache/memhooks-tests/actionlint-{VERSION}"
USER_ENV = dict(os.environ)  # taken before a test swaps HOME, which holds the registries' settings
WORKFLOW = PROJECT_ROOT / ".github/workflows/test.yml"


def test_actionlint_accepts_it_and_refuses_a_slip():
    program = FOLDER / "bin/actionlint"
    if not program.exists():
        install = ["micromamba", "create", "-qy", "-p", FOLDER, "-c", "conda-forge", f"actionlint={VERSION}"]
        subprocess.run(install, env=USER_ENV, check=True)

    def findings(text):
        done = subprocess.run([program, "-"], input=text, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert findings(WORKFLOW.read_text()) == (0, "")
    assert findings(WORKFLOW.read_text().replace("matrix.os", "matrix.system"))[0] == 1

    # It reads only workflows, so the Action's steps and inputs are given to it as one.
    action = yaml.safe_load((PROJECT_ROOT / "action.yml").read_text())
    inputs = {name: given | {"type": "string"} for name, given in action["inputs"].items()}
    job = {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}
    as_workflow = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"check": job}})
    assert findings(as_workflow) == (0, "")
    assert findings(as_workflow.replace("inputs.range", "inputs.commits"))[0] == 1


def test_it_runs_every_check_of_make_test():
    recipes = re.findall(r"(?m)^(?:test|lint):.*\n((?:\t.*\n)+)", (PROJECT_ROOT / "Makefile").read_text())
    checks = re.findall(r"\$\(BIN\)/(.*)", "".join(recipes))
    steps = [step.get("run", "") for step in yaml.safe_load(WORKFLOW.read_text())["jobs"]["test"]["steps"]]
    assert checks
    assert [check for check in checks if not any(step.startswith(check) for step in steps)] == []
