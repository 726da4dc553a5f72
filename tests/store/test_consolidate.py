"""`consolidate`."""

import os
import shlex
import subprocess

import pytest

from memhooks.core.errors import MemHooksError
from memhooks.core.repo import find_repo
from memhooks.store import consolidation
from tests.store import personal_files, recalled, remember, shared_files
from tests.support import MEMHOOKS

NEVER = "Never retry refunds at the bank gateway."
TWICE = "Never retry refunds at the bank gateway; it bills twice."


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
        f"---\nid: b1\nAsk the bank first.\ntype: decision\n---\n{NEVER}",
        f"---\nid: b1\ntype: decision\ntags: [one]\ntags: [two]\n---\n{NEVER}",
        f"---\nid: b1\ntags: [one]\nTags: [two]\n---\n{NEVER}",
        f"---\nid: b1\npaths:\n  - a.py: only the retry loop\n---\n{NEVER}",
        f"---\nid: b1\ndate: 2025-01-01, after the outage\n---\n{NEVER}",
        f"---\nid: b1\ntype: [decision, pattern]\n---\n{NEVER}",
        f"---\nid: b1\nimportance: urgent\n---\n{NEVER}",
        f"---\nid: b1\ntags: !urgent one\n---\n{NEVER}",
        f"---\nid: b1\n---\n{NEVER} é".encode() + b" \xff " + "é ü".encode(),
        f"---\nid: b1\nsupersedes: a1\n---\n{TWICE}",
    ],
)
def test_what_a_merge_would_lose_or_revive_is_left_alone(project, content):
    project.write(".memhooks/memories/a.md", f"---\nid: a1\n---\n{NEVER}")
    project.write(".memhooks/memories/b.md", content)
    assert project.run("consolidate", "--yes").stdout == "Nothing to merge.\n"


def test_an_edit_made_while_the_question_was_open_survives(alike):
    repo = find_repo(str(alike.root))
    merges = consolidation.plan(repo).merges
    alike.write(".memhooks/memories/b.md", "Rewritten")
    with pytest.raises(MemHooksError, match="changed meanwhile"):
        consolidation.apply(repo, merges)
    assert len(shared_files(alike)) == 4


def write_pair(project, older, newer):
    for number, text in enumerate((older, newer), 1):
        project.write(f".memhooks/memories/{number}.md", f"---\nid: m{number}\ndate: 2025-01-0{number}\n---\n{text}\n")
    return consolidation.plan(find_repo(str(project.root)))


@pytest.mark.parametrize(
    "texts",
    [
        ("if failed:\n    log()\n    retry()", "if failed:\n    log()\nretry()"),
        ("    make clean install", "make clean install"),
        ("Stage with git add .", "Stage with git add"),
    ],
)
def test_texts_that_differ_in_any_way_are_both_kept(project, texts):
    [merge] = write_pair(project, *texts).merges
    assert merge.content.endswith("---\n{}\n\n{}\n".format(*texts))


@pytest.mark.parametrize(
    "texts",
    [
        ("Never use threads: the vendor bans them.", "Use threads, the vendor no longer bans them."),
        (NEVER, "Retry refunds at the bank gateway twice."),
        ("Don’t retry refunds at the bank gateway.", "Do retry refunds at the bank gateway."),
        ("Retry refunds at the bank gateway 3 times.", "Retry refunds at the bank gateway 5 times."),
        ("Indent the billing service code with tabs.", "Indent the billing service code with spaces."),
        ("Prefer Redis over Postgres for queues.", "Prefer Postgres over Redis for queues."),
        ("Run migrations before the deploy.", "Run migrations after the deploy."),
        ("Never retry refunds; retry charges.", "Retry refunds; never retry charges."),
        ("Pin the parser to version < 2.", "Pin the parser to version >= 2."),
    ],
)
def test_a_contradiction_is_never_merged(project, texts):
    plan = write_pair(project, *texts)
    assert (plan.merges, [(older.id, newer.id) for older, newer in plan.disputes]) == ([], [("m1", "m2")])


def test_a_rewording_is_still_merged(project):
    assert write_pair(project, NEVER, "At the bank gateway, we must never retry our refunds!").merges


def test_the_command_offered_for_a_contradiction_settles_it(project):
    write_pair(project, NEVER, "Retry refunds at the bank gateway twice.")
    offered = project.run("consolidate", "--yes").stdout.partition("To replace both: memhooks ")[2].splitlines()[0]
    project.run(*shlex.split(offered))
    assert project.run("consolidate").stdout == "Nothing to merge.\n"
    assert len(shared_files(project)) == 3


def everything(project):
    files = shared_files(project) + personal_files()
    return {file: (file.read_bytes(), file.stat().st_mode, file.stat().st_mtime_ns) for file in files}


def test_undo_brings_back_every_byte(alike):
    alike.write(".memhooks/memories/e.md", NEVER.encode("utf-16"))
    for text in (NEVER, TWICE):
        remember(alike, text, "--personal")
    before = everything(alike)
    assert "Merged 6 memories into 2" in alike.run("consolidate", "--yes").stdout
    assert alike.run("consolidate", "--undo").stdout == "Restored 6 memories.\n"
    assert everything(alike) == before
    assert recalled(alike, "b.py")["b1"]["status"] == ""
    assert "nothing to undo" in alike.run("consolidate", "--undo", status=1).stderr


def test_undo_leaves_a_later_edit_alone_and_can_be_tried_again(alike):
    alike.run("consolidate", "--yes")
    kept = shared_files(alike)[0]
    content = kept.read_text()
    kept.write_text(content + "Edited.\n")
    assert "a.md has changed" in alike.run("consolidate", "--undo", status=1).stdout
    assert kept.read_text().endswith("Edited.\n")
    kept.write_text(content)
    assert alike.run("consolidate", "--undo").stdout == "Restored 3 memories.\n"


def test_forgetting_a_merged_memory_leaves_no_copy_to_undo_from(alike, home):
    alike.run("consolidate", "--yes")
    alike.run("forget", "a1")
    assert not [file for file in home.rglob("*") if file.is_file() and b"refunds" in file.read_bytes()]
