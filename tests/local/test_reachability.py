"""The first prompt after checking out an old commit."""

import os
import shutil

import pytest

from examples.agent import Agent
from memhooks.core.repo import find_repo
from memhooks.local.commits import graph, history, reachability
from tests.hook.test_faults import add_commits
from tests.support import Project, write_config

PROMPT, LESSON = "Why do refunds in refunds.py skip the queue?", "billed twice"


@pytest.fixture
def old(project):
    """At the first commit of a history that was indexed at its last."""
    write_config("[defaults]\nenabled = true\ndeadline = 30\n")
    first = project.commit(f"Let refunds skip the queue\n\nIt retries, so people were {LESSON}.", {"refunds.py": "1\n"})
    add_commits(project, 1000)
    project.run("index")
    graph.graph_job(find_repo(str(project.root)), "1001")
    project.git("checkout", "-q", first)
    return project


def with_slow_git(tmp_path, case):
    """An environment whose git hangs where its object folder and arguments fit a shell pattern."""
    script = (
        f'#!/bin/sh\ncase "$GIT_OBJECT_DIRECTORY:$*" in {case}) exec sleep 5 ;; esac\nexec {shutil.which("git")} "$@"'
    )
    Project(tmp_path / "bin", init=False).write("git", script).chmod(0o755)
    return {**os.environ, "PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}


def test_the_walk_uses_our_commit_graph_without_which_it_is_slow(old, tmp_path):
    assert LESSON in Agent(old.root, with_slow_git(tmp_path, ":*--left-right*")).prompt(PROMPT)


def test_the_difference_gives_the_same_reach_as_a_whole_walk(old):
    old.commit("Branch off")
    repo = find_repo(str(old.root))
    db = history.open_history(repo, repo.head(), 30).db
    reach, missing = reachability.from_known_head(repo, db, repo.head())
    assert (reach, missing) == reachability.from_scratch(repo, db, repo.head())
    assert (reach.count(1), missing) == (1, [repo.head()])
    db.close()


def test_an_index_that_is_not_ready_is_logged_as_the_reason(project):
    write_config("[defaults]\nenabled = true\ndeadline = 30\n")
    project.commit("Start")
    add_commits(project, 200)
    assert "still being indexed" in Agent(project.root).prompt(PROMPT)
    assert "(the local index is still being built)" in project.run("doctor", status=None).stdout


def test_a_hook_that_meets_its_deadline_logs_that(project, tmp_path):
    write_config("[defaults]\nenabled = true\ndeadline = 1.5\n")
    project.commit("Start")
    project.run("explain")  # parses the config
    assert Agent(project.root, with_slow_git(tmp_path, "*rev-list*")).prompt(PROMPT) == ""
    assert project.json("doctor", status=None)["hooks"][0]["delay"] == "time ran out"
