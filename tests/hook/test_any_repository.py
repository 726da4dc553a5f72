"""The same memory arrives in every kind of checkout."""

import os
import subprocess

import pytest

from examples.agent import Agent
from memhooks.core.repo import find_repo
from tests.hook import LONG_AGO
from tests.support import Project

MESSAGE = "Size the walrus pool by cores"


def fill(project, path="src/a.py"):
    project.commit("start", {"MEMHOOKS.md": "", "other/b.py": "b\n", path: "one\n"}, LONG_AGO)
    return project.commit(MESSAGE, {path: "one\ntwo\n"}, LONG_AGO)


def assert_serves(project, commit, path="src/a.py", why="blame of", env=None):
    top = project.json("recall", "--", f"{path}:2", env=env)["memories"][0]
    assert (top["id"], top["why"].startswith(why)) == (commit, True)
    assert MESSAGE in Agent(project.root, {**os.environ, **(env or {})}).read(path)


def clone(project, folder, *options):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", *options, project.root.as_uri(), folder)
    return Project(folder, init=False)


@pytest.mark.parametrize("path", ["my docs/a b.py", "源码/ü.py", "-rf", "a*[b].py", 'q"uote.py', "a:1"])
def test_odd_paths(tmp_path, path):
    project = Project(tmp_path / "my repo é")
    assert_serves(project, fill(project, path), path)


def test_a_c_locale(project):
    assert_serves(project, fill(project, "ü.py"), "ü.py", env={"LC_ALL": "C", "LANG": "C"})


def test_sha256(tmp_path):
    project = Project(tmp_path / "project", "--object-format=sha256")
    assert_serves(project, fill(project))


@pytest.mark.parametrize(
    "command", [("checkout", "-q", "--detach"), ("pack-refs", "--all"), ("sparse-checkout", "set", "other")]
)
def test_heads_and_checkouts(project, command):
    commit = fill(project)
    project.git(*command)
    assert_serves(project, commit)


def test_unusual_git_config(project):
    commit = fill(project)
    settings = (
        "log.showSignature=true diff.noprefix=true color.ui=always blame.ignoreRevsFile=missing format.pretty=email"
    )
    settings += (
        " log.showRoot=false i18n.logOutputEncoding=UTF-16 diff.orderFile=missing log.date=nonsense core.abbrev=4"
    )
    for setting in settings.split():
        project.git("config", *setting.split("="))
    assert_serves(project, commit)


def test_a_message_that_is_not_utf8(project):
    tree = project.git("write-tree")
    who = "T <t@example.invalid> 1 +0000"
    raw = f"tree {tree}\nauthor {who}\ncommitter {who}\n\nRenommer le café\n"
    command = ["git", "hash-object", "-t", "commit", "-w", "--stdin"]
    commit = subprocess.run(command, cwd=project.root, input=raw.encode("latin-1"), capture_output=True).stdout
    project.git("update-ref", "HEAD", commit.decode().strip())
    assert "Renommer le café" in project.run("recall", "--prompt", "renommer").stdout


def test_a_linked_worktree_has_its_own_hook_files_and_shares_the_index(project, tmp_path):
    commit = fill(project)
    project.run("index")
    project.git("worktree", "add", "-q", tmp_path / "linked")
    linked = Project(tmp_path / "linked", init=False)
    linked.write("MEMHOOKS.md", "Only in the worktree.")
    assert "(0 new)" in linked.run("index").stdout
    assert_serves(linked, commit)
    assert "Only in the worktree." in linked.run("recall").stdout
    assert project.run("recall").stdout == ""


@pytest.mark.parametrize("as_submodule", [True, False])
def test_an_inner_repository_answers_from_its_own_history(project, tmp_path, as_submodule):
    inner = Project(tmp_path / "inner")
    fill(inner)
    project.commit("start", {"MEMHOOKS.md": ""})
    adding = ("-c", "protocol.file.allow=always", "submodule", "add") if as_submodule else ("clone",)
    project.git(*adding, "-q", inner.root, "lib")
    assert MESSAGE in project.run("recall", "lib/src/a.py").stdout
    assert MESSAGE in Agent(project.root).read("lib/src/a.py")


@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_never_made_to_fetch(project, tmp_path, kind):
    commit = fill(project)
    partial = clone(project, tmp_path / "partial", f"--filter={kind}")
    packs = sorted((partial.root / ".git/objects/pack").iterdir())
    assert partial.json("recall", "--prompt", "walrus pool", "src/a.py:2")["memories"][0]["id"] == commit
    assert sorted((partial.root / ".git/objects/pack").iterdir()) == packs


def test_a_root_below_gits_own(project):
    commit = fill(project, "app/src/a.py")
    project.write("app/MEMHOOKS.md", "")
    assert_serves(Project(project.root / "app", init=False), commit, env={"MEMHOOKS_ROOT": str(project.root / "app")})


def test_a_symlink_loop(project):
    commit = fill(project)
    (project.root / "loop").symlink_to("loop")
    assert Agent(project.root).read("loop/a/b.py") == ""
    assert_serves(project, commit)


def test_a_read_only_checkout_keeps_its_state_with_the_user(project, home, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere, so modes cannot show this
    assert find_repo(str(project.root)).state().startswith(str(home / ".cache/memhooks"))


def test_a_repository_cannot_make_the_worker_run_its_code(project):
    commit = fill(project)
    project.write("memhooks/__init__.py", f"open({str(project.root / 'ran')!r}, 'w')")
    project.run("index")
    assert commit[:8] in Agent(project.root).read("src/a.py")
    assert not (project.root / "ran").exists()
