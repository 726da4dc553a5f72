"""`remember` and `forget`."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from examples.agent import Agent
from tests.store import personal_files, recalled, remember, shared_files

KEY = "ghp_" + "a1B2" * 9


def test_a_memory_surfaces_when_its_path_is_touched(example):
    name = remember(example, "Kiosks cache tokens for a day.", "--path", "tokens.py:3", cwd=example.root / "auth")
    assert example.git("status", "--porcelain", "-uall").endswith(f"-kiosks-cache-tokens-for-a-day-{name}.md")
    assert "Kiosks cache" not in Agent(example.root).read("billing/charge.py")
    assert f"context {name}" in Agent(example.root).read("auth/tokens.py")


def test_a_personal_memory_stays_out_of_the_work_tree(project):
    done = project.run("remember", "I prefer walrus operators <private>says Ann</private>", "--personal")
    (file,) = personal_files()
    assert (project.git("status", "--porcelain"), file.stat().st_mode & 0o077) == ("", 0)
    assert "says Ann" in file.read_text()
    assert "never recalled" in done.stderr
    assert [found["text"] for found in recalled(project, "--prompt", "walrus").values()] == [
        "I prefer walrus operators […]"
    ]


def test_private_text_and_credentials_reach_neither_the_file_nor_its_name(project):
    done = project.run("remember", f"<PRIVATE>Quokka</private> \x1b[32m{KEY} opens CI. <private>Wombat")
    (file,) = shared_files(project)
    assert file.read_text().endswith("---\n[…] [redacted] opens CI. […]\n")
    assert "-redacted-opens-ci-" in file.name
    assert "left out <private> text" in done.stderr
    assert "credential" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([" "], 2, "empty"),
        (["<private>all of it"], 2, "<private>"),
        (["x" * 32_001], 2, "32,000"),
        (["a", "--tag", KEY], 2, "credential"),
        (["a", "--tag", "two\nlines"], 2, "one line"),
        (["a", "--path", "../outside"], 2, "not in the work tree"),
        (["a", "--type", "gossip"], 2, "decision"),
        (["a", "--supersedes", "k7m2x9qd"], 1, "no memory"),
    ],
)
def test_bad_input_is_named_and_writes_nothing(project, arguments, status, cause):
    assert cause in project.run("remember", *arguments, status=status).stderr
    assert not shared_files(project)


def test_text_from_standard_input_in_any_script_comes_back_verbatim(project):
    text = "---\n退款不重试: yes\n---\n\n    indented"
    name = remember(project, "-", stdin=text + "\r\n")
    assert recalled(project, "--prompt", "退款")[name]["text"] == text


def test_a_superseded_memory_is_marked_until_its_successor_is_forgotten(example):
    old, adr = remember(example, "Refund by cheque."), "docs/adr/0001-integer-cents.md"
    new = remember(example, "Refund by transfer.", "--supersedes", old, "--supersedes", adr)
    assert recalled(example, "--prompt", "refund")[old]["status"] == f"superseded by {new}"
    assert recalled(example, "--prompt", "integer cents")[adr]["status"] == f"superseded by {new}"
    assert f"no longer supersedes {old}" in example.run("forget", new).stdout
    assert {name: found["status"] for name, found in recalled(example, "--prompt", "refund").items()} == {old: ""}


@pytest.mark.crowd
def test_concurrent_calls_lose_nothing(project):
    with ThreadPoolExecutor(8) as pool:
        names = set(pool.map(lambda _: remember(project, "The very same words."), range(8)))
    assert len(names) == len(shared_files(project)) == 8


def test_two_branches_that_add_memories_merge_cleanly(project):
    project.commit("start")
    names = []
    for branch in ("one", "two"):
        project.git("switch", "-qc", branch, "main")
        names.append(remember(project, f"Walrus facts that start in just the same way on branch {branch}"))
        project.commit("add")
    project.git("merge", "-q", "--no-edit", "one")
    assert recalled(project, "--prompt", "walrus").keys() == set(names)


@pytest.mark.parametrize("harm", ["delete", "overwrite", "truncate"])
def test_losing_the_index_loses_nothing(project, harm):
    names = {remember(project, "Walrus one"), remember(project, "Walrus two", "--personal")}
    (index,) = (project.root / ".git/memhooks").rglob("records.db")
    if harm == "delete":
        shutil.rmtree(project.root / ".git/memhooks")
    else:
        index.write_bytes(b"junk" * 5000 if harm == "overwrite" else index.read_bytes()[:6000])
    names.add(remember(project, "Walrus three"))
    assert recalled(project, "--prompt", "walrus").keys() == names


def test_forget_deletes_only_stored_memories(example):
    example.write(".claude/memory/note.md", "---\nid: note1\n---\nA note")
    example.commit("add")
    for name in ("docs/adr/0001-integer-cents.md", "note1", example.git("rev-parse", "HEAD"), "mem0:1", "", "../x"):
        assert "deletes only stored memories" in example.run("forget", name, status=1).stderr
    assert example.git("status", "--porcelain") == ""


def test_forget_takes_only_a_whole_and_unambiguous_id(project):
    name = remember(project, "Walrus")
    project.run("forget", name[:6], status=1)
    assert f"did you mean {name}" in project.run("forget", "Walrus", status=1).stderr
    (file,) = shared_files(project)
    copy = shutil.copy(file, file.with_name("copy.md"))
    assert "give the file" in project.run("forget", name, status=1).stderr
    project.run("forget", copy)
    project.run("forget", name.upper())
    assert not shared_files(project)


def test_a_file_written_by_hand_goes_by_its_path(project):
    file = project.write(".memhooks/memories/email-template.md", "Walrus mail is plain text.")
    (name,) = recalled(project, "--prompt", "walrus")
    project.run("forget", name)
    assert not file.exists()


@pytest.mark.parametrize(("link", "target"), [(".memhooks/memories", "docs/adr"), (".memhooks", "../outside")])
def test_a_linked_store_is_neither_written_nor_deleted_from(project, link, target):
    file = project.write(f"{target}/{'memories/' * (link == '.memhooks')}a.md", "---\nid: a1\n---\nNot ours")
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(project.root / target)
    assert "symbolic link" in project.run("remember", "text", status=1).stderr
    project.run("forget", "a1", status=1)
    assert [*file.parent.iterdir()] == [file]
