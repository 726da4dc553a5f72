"""Many writers at once, and writers that die."""

import errno
import itertools
import os
import signal
import subprocess
import sys

import pytest

from memhooks.core.repo import find_repo
from memhooks.hookfile import entries
from memhooks.maintain import writer
from memhooks.maintain.notes import add_note
from tests.maintain.support import PLAIN, anchors, call, cues
from tests.support import MEMHOOKS


@pytest.mark.crowd
def test_fifty_writers_at_once_lose_no_entry(project):
    sources = ["MEMHOOKS.md", "auth/MEMHOOKS.md"]
    paths = [f"{folder}f{number:02}.py" for folder in ("", "auth/") for number in range(12)]
    notes = [f"Why {number:02}?" for number in range(26)]
    project.commit("Start", dict.fromkeys(sources, PLAIN) | dict.fromkeys(paths, ""))
    jobs = [(["note", note], "") for note in notes]
    jobs += [(["event"], call(project, "Write", file_path=path)) for path in paths]
    running = []
    for arguments, payload in jobs:
        running.append(subprocess.Popen([MEMHOOKS, *arguments], cwd=project.root, stdin=subprocess.PIPE))
        with running[-1].stdin as stdin:
            stdin.write(payload.encode())
    assert [process.wait() for process in running] == [0] * 50
    assert sorted(cues(project)) == notes
    assert [path for source in sources for path in anchors(project, source)] == paths
    assert sorted(project.git("status", "--porcelain").split()[1::2]) == sources


def killed_at(step, work):
    """Run `work` in a child that dies at its `step`th call into the system. False if it finished first."""
    if not (child := os.fork()):
        calls = itertools.count()

        def count(frame, event, function):
            module = getattr(function, "__module__", None) or type(getattr(function, "__self__", None)).__module__
            is_system = event == "c_return" and module in ("posix", "io", "_io", "fcntl")
            if is_system and function.__name__ not in ("fspath", "lstat", "stat") and next(calls) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        try:
            sys.setprofile(count)
            work()
        finally:
            sys.setprofile(None)
            os._exit(0)
    return os.WIFSIGNALED(os.waitpid(child, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_kill_at_any_step_leaves_the_old_or_the_new_file_and_no_litter(project):
    project.commit("Start", {"MEMHOOKS.md": PLAIN})
    repo, path = find_repo(str(project.root)), project.root / "MEMHOOKS.md"
    add_note(repo, "", "Why?")
    new = path.read_text()
    outcomes = []
    for step in itertools.count():
        path.write_text(PLAIN)
        if not killed_at(step, lambda: add_note(repo, "", "Why?")):
            break
        outcomes.append(path.read_text())
        assert sorted(os.listdir(project.root)) == [".git", "MEMHOOKS.md"]
    assert set(outcomes) == {PLAIN, new} and len(outcomes) > 10
    assert path.read_text() == new
    assert len(os.listdir(repo.state("drafts"))) == 1  # the lock


def test_an_editor_that_saves_during_a_splice_loses_nothing(project):
    path = project.write("MEMHOOKS.md", PLAIN)

    def change(document):
        if "Saved" not in document.text:
            path.write_text(PLAIN + "Saved meanwhile.\n")
        return entries.add(document, entries.CUES, "Why?")

    writer.rewrite(find_repo(str(project.root)), "MEMHOOKS.md", change)
    assert cues(project) == ["Why?"] and path.read_text().endswith("Saved meanwhile.\n")


def test_state_on_another_file_system_still_works(project, monkeypatch):
    project.write("MEMHOOKS.md", PLAIN)
    replace = os.replace

    def within_one_folder(source, destination):
        if os.path.dirname(source) != os.path.dirname(destination):
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", within_one_folder)
    add_note(find_repo(str(project.root)), "", "Why?")
    assert cues(project) == ["Why?"]
