"""Writers that die."""

import itertools
import os

import pytest

from memhooks.core.files import write_atomic
from tests.maintain.test_safety import killed_at
from tests.support import Project


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("linked", [False, True])
def test_a_kill_at_any_step_leaves_nothing_for_git_status(project, tmp_path, linked):
    project.commit("Start", {"docs/AGENTS.md": "old"})
    if linked:
        project.git("worktree", "add", "-q", tmp_path / "linked")
        project = Project(tmp_path / "linked", init=False)
    path, outcomes = project.root / "docs/AGENTS.md", set()
    for step in itertools.count():
        path.write_text("old")
        if not killed_at(step, lambda: write_atomic(str(path), b"new")):
            break
        outcomes.add(path.read_text())
        assert os.listdir(path.parent) == ["AGENTS.md"]
    assert outcomes == {"old", "new"}


def test_a_later_write_deletes_old_drafts_and_nothing_else(tmp_path):
    for name in (".memhooks-0ld.tmp", ".memhooks-1ive.tmp", ".theirs.tmp"):
        (tmp_path / name).touch()
        if "1ive" not in name:
            os.utime(tmp_path / name, (0, 0))
    write_atomic(str(tmp_path / "file"), b"")
    assert sorted(os.listdir(tmp_path)) == [".memhooks-1ive.tmp", ".theirs.tmp", "file"]
