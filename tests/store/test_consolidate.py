"""`consolidate`."""

import os
import subprocess

import pytest

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import find_repo
from memhooks.store import consolidation
from tests.store import personal_files, recalled, remember, shared_files
from tests.support import MEMHOOKS

NEVER, TWICE = "Never retry refunds at the bank gateway.", "Retry refunds at the bank gateway twice."


@pytest.fixture
def alike(project):
    for name, fields, text in [
        ("a", "type: decision\npaths: [a.py]\ntags: [bank]\ndate: 2025-01-01", NEVER),
        ("b", "type: error_fix\npaths: [b.py]\nimportance: high\ndate: 2025-01-02", TWICE),
        ("c", "tags: [money]\ndate: 2025-01-03", NEVER),
        ("d", "date: 2025-01-04", "Kiosk clocks drift."),
    ]:
        project.write(f".memhooks/memories/{name}.md", f"---\nid: {name}1\n{fields}\n---\n{text}\n")
    return project


def test_a_merge_keeps_every_text_path_and_tag(alike):
    assert "Merged 3 memories into 1" in alike.run("consolidate", "--yes").stdout
    assert [file.name for file in shared_files(alike)] == ["a.md", "d.md"]
    merged = recalled(alike, "b.py")["a1"]
    assert (merged["text"], merged["paths"]) == (f"{NEVER}\n\n{TWICE}", ["a.py", "b.py"])
    assert (merged["type"], merged["tags"], merged["status"]) == ("decision", ["bank", "money", "error_fix"], "")
    assert "importance: high\ndate: 2025-01-03" in shared_files(alike)[0].read_text()
    assert alike.run("consolidate").stdout == "Nothing to merge.\n"


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_merges_are_only_shown_without_consent(alike, options):
    shown = alike.run("consolidate", *options).stdout
    assert "Merge b1, c1 into .memhooks/memories/a.md" in shown
    assert TWICE in shown
    assert len(shared_files(alike)) == 4


@pytest.mark.parametrize(("answer", "left"), [(b"y\n", 2), (b"\n", 4)])
def test_a_terminal_is_asked(alike, answer, left):
    keyboard, terminal = pytest.importorskip("pty").openpty()
    os.write(keyboard, answer)
    shown = subprocess.check_output([MEMHOOKS, "consolidate"], cwd=alike.root, stdin=terminal, text=True)
    os.close(keyboard), os.close(terminal)
    assert shown.index(TWICE) < shown.index("[y/N]")
    assert len(shared_files(alike)) == left


def test_personal_text_never_moves_into_a_shared_file(project):
    remember(project, NEVER)
    for _ in range(2):
        remember(project, TWICE, "--personal")
    project.run("consolidate", "--yes")
    assert [TWICE in file.read_text() for file in shared_files(project) + personal_files()] == [False, True]


@pytest.mark.parametrize(
    "content",
    [
        f"---\nid: b1\nowner: payments\n---\n{NEVER}",
        f"---\nid: b1 # ask first\n---\n{NEVER}",
        f"---\nid: b1\n---\n{NEVER} <private>Ann says so</private>",
        f"---\nid: b1\nsupersedes: a1\n---\n{TWICE}",
    ],
)
def test_what_a_merge_would_lose_or_revive_is_left_alone(project, content):
    project.write(".memhooks/memories/a.md", f"---\nid: a1\n---\n{NEVER}")
    project.write(".memhooks/memories/b.md", content)
    assert project.run("consolidate", "--yes").stdout == "Nothing to merge.\n"


def test_an_edit_made_while_the_question_was_open_survives(alike):
    repo = find_repo(str(alike.root))
    merges = consolidation.plan(repo)
    alike.write(".memhooks/memories/b.md", "Rewritten")
    with pytest.raises(MemHooksError, match="changed meanwhile"):
        consolidation.apply(repo, merges)
    assert len(shared_files(alike)) == 4
