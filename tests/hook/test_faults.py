"""Whatever is wrong, the hook exits 0, says nothing false, and the state heals."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from examples.agent import Agent
from memhooks.core import expiry, state
from memhooks.core.repo import find_repo
from tests.hook import LONG_AGO, eventually
from tests.support import MEMHOOKS, Project

POSTMORTEM = "212 customers billed twice"


def add_commits(project, count):
    """More than a hook would index itself."""
    branch = project.git("symbolic-ref", "HEAD")
    commit = f"commit {branch}\ncommitter T <t@example.invalid> 1 +0000\ndata <<E\nTune otter pool p{{}}\nE\n"
    stream = commit.format(0) + f"from {branch}^0\n" + "".join(map(commit.format, range(1, count)))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project.root, input=stream.encode(), check=True)


def state_files(project):
    return [path for path in (project.root / ".git/memhooks").rglob("*") if path.is_file()]


@pytest.mark.parametrize("stdin", ["", '{"cwd":', "[]", "null", "\0\xff", '{"hook_event_name": 3, "cwd": []}'])
def test_garbage_on_stdin(example, stdin):
    assert example.run("hook", "claude", stdin=stdin).stdout == ""


@pytest.mark.parametrize("arguments", [[], ["vim"], ["--nope"]])
def test_an_unknown_runtime_or_flag(example, arguments):
    done = example.run("hook", *arguments, stdin="{}")
    assert (done.stdout, "one of: claude" in done.stderr) == ("", True)


def test_an_oversized_payload_is_refused_by_name(example):
    assert "32 MiB" in example.run("hook", "claude", stdin=" " * (33 << 20)).stderr


def test_stdin_that_never_closes_does_not_hang_the_hook(example):
    with subprocess.Popen([MEMHOOKS, "hook", "claude"], cwd=example.root, stdin=subprocess.PIPE) as hook:
        assert hook.wait(60) == 0


@pytest.mark.parametrize("with_git", [True, False])
def test_an_empty_repository_or_none(tmp_path, with_git):
    project = Project(tmp_path / "empty", init=with_git)
    project.run("init")
    agent = Agent(project.root)
    assert [agent.send("SessionStart", source="startup"), agent.prompt("fix the cache"), agent.read("a.py")] == [""] * 3


def test_git_is_not_installed(example):
    env = {"PATH": str(Path(MEMHOOKS).parent)}
    example.commit("wip")
    payload = Agent(example.root).payload("UserPromptSubmit", prompt="fix billing/charge.py").decode()
    reply = example.run("hook", "claude", stdin=payload, env=env).stdout
    assert ("found nothing" in reply, "could not ask local: cannot run git" in reply) == (False, True)
    assert "cannot run git" in example.run("recall", "billing", env=env, status=1).stderr


def test_a_missing_index_is_built_behind_the_hook_and_the_cues_are_asked_again(example):
    add_commits(example, 200)
    shutil.rmtree(example.root / ".git/memhooks")
    agent = Agent(example.root)
    first = agent.read("billing/charge.py")
    assert "could not be asked" in first
    assert "found nothing" not in first
    assert "Money moves" not in eventually(lambda: POSTMORTEM in (reply := agent.read("billing/charge.py")) and reply)


def test_an_index_that_is_behind_still_hides_other_branches(project):
    project.commit("Size the walrus pool by cores", {"a.py": "1"}, LONG_AGO)
    project.git("switch", "-qc", "side")
    project.commit("Shard the narwhal pool by tenant", {"a.py": "2"}, LONG_AGO)
    project.run("init", "--local")
    project.git("switch", "-q", "main")
    add_commits(project, 200)
    reply = eventually(lambda: Agent(project.root).read("a.py"))
    assert ("walrus" in reply, "narwhal" in reply) == (True, False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + b"\xfe" * len(data[4096:]),
        bytes.swapcase,
    ],
    ids=["emptied", "halved", "overwritten", "scrambled"],
)
def test_damaged_state_heals(example, damage):
    example.run("recall", "billing/charge.py")
    assert Agent(example.root).read("billing/charge.py")
    for path in state_files(example):
        path.write_bytes(damage(path.read_bytes()))
    assert eventually(lambda: POSTMORTEM in Agent(example.root).read("billing/charge.py"))
    assert "Floats drifted" in example.run("recall", "billing").stdout
    assert example.git("status", "--porcelain") == ""


def test_an_index_from_another_version_is_rebuilt(example):
    with closing(sqlite3.connect(example.root / ".git/memhooks/history.db")) as db:
        db.execute("PRAGMA user_version = 999")
    assert "(9 new)" in example.run("index").stdout


def test_a_killed_indexer_leaves_no_lock_and_the_next_goes_on(project):
    project.commit("start")
    add_commits(project, 11_999)
    with subprocess.Popen([MEMHOOKS, "index"], cwd=project.root, stdout=subprocess.DEVNULL) as indexer:
        eventually((project.root / ".git/memhooks/history.db").exists)
        indexer.kill()
    assert "12,000 commits" in project.run("index").stdout
    assert [memory["title"] for memory in project.json("recall", "--prompt", "p77")["memories"]] == [
        "Tune otter pool p77"
    ]


@pytest.mark.parametrize("arguments", [["hook", "claude"], ["index"]])
def test_a_disk_that_takes_no_more(example, arguments):
    resource = pytest.importorskip("resource")
    example.commit("Pin the gateway certificate chain")
    done = subprocess.run(
        [MEMHOOKS, *arguments],
        cwd=example.root,
        input=Agent(example.root).payload("UserPromptSubmit", prompt="fix billing/charge.py"),
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)),
    )
    assert (done.returncode, done.stdout) == (int(arguments == ["index"]), b"")
    assert done.stderr.count(b"\n") == 1
    assert b"cannot write" in done.stderr
    assert not [path for path in state_files(example) if path.suffix == ".tmp"]
    assert "certificate" in example.run("recall", "--prompt", "gateway certificate").stdout


def test_state_does_not_grow_without_bound(project):
    repo = find_repo(str(project.root))
    for number in range(600):
        state.save(repo.state("ledgers", str(number)), number)
    expiry.tidy_daily(repo)
    assert len(list((project.root / ".git/memhooks/ledgers").iterdir())) == 500
