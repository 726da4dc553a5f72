import os
import sys

import pytest

from memhooks.core import git, programs
from memhooks.core.repo import find_repo

COMMANDS = [
    ("log", "-p", "--format=%an %s"),
    ("log", "--name-status", "--format=%h"),
    ("log", "-L5,5:a.txt", "--format=%h"),
    ("show", "--format=%an"),
    ("diff", "HEAD~"),
    ("diff-tree", "-p", "HEAD"),
    ("blame", "--porcelain", "a.txt"),
]
USERS_SETTINGS = """
[diff]
orderFile = missing
external = false
context = 0
interHunkContext = 30
srcPrefix = old/
suppressBlankEmpty = true
[diff "loud"]
textconv = sed s/line/LINE/
[blame]
ignoreRevsFile = missing
[color]
diff = always
"""


def test_the_users_settings_change_no_output(project, home):
    lines = "".join(f"line {number}\n\n" for number in range(20))
    project.commit("One", {"a.txt": lines, ".gitattributes": "*.txt diff=loud\n"})
    project.commit("Two", {"a.txt": lines.replace("line 2\n", "two\n").replace("line 17", "seventeen")})
    repo = find_repo(str(project.root))
    plain = [git.text(repo, *command) for command in COMMANDS]
    with (home / ".gitconfig").open("a") as config:
        config.write(USERS_SETTINGS)
    assert [git.text(repo, *command) for command in COMMANDS] == plain


@pytest.mark.skipif(os.name == "nt", reason="the repository's git is a shell script")
def test_a_repositorys_own_git_is_never_run(project, monkeypatch):
    head = project.commit("One")
    project.write("git", "#!/bin/sh\necho theirs\n").chmod(0o755)
    monkeypatch.chdir(project.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", "", os.environ["PATH"]]))
    assert git.text(find_repo("."), "rev-parse", "HEAD").strip() == head


def test_windows_programs_are_found_by_their_endings(tmp_path, monkeypatch):
    (tmp_path / "npx.cmd").touch(0o755)
    monkeypatch.setenv("PATHEXT", ".EXE;.CMD")
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.chdir(tmp_path)
    assert programs.find("npx", [str(tmp_path)]) == str(tmp_path / "npx.cmd")
    assert programs.find("npx", ["."]) is None
