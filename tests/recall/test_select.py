"""Excludes come before any cut, and only a damaged index is ever thrown away."""

import os
import sqlite3

import pytest

from examples.agent import Agent
from memhooks import api
from memhooks.core.locks import Lock
from memhooks.local.commits.history import History
from tests.hook import LONG_AGO, cited


def hook_file(project, *lines, path="MEMHOOKS.md"):
    project.write(path, "\n".join(["---", *lines, "---", ""]))


def recalled(project, *arguments):
    return [memory["id"] for memory in project.json("recall", *arguments)["memories"]]


def test_excluding_a_busy_files_best_commit_leaves_the_next_best(project):
    for number in range(25):
        project.commit(f"Tune parser stage {number} limits", {"parse.py": f"limit = {number}\n"}, LONG_AGO)
    hook_file(project)
    project.run("recall", "parse.py")
    [best] = cited(Agent(project.root).read("parse.py"))
    hook_file(project, f"exclude: [{best}]")
    reply = Agent(project.root).read("parse.py")
    assert len(cited(reply)) == 1 and best not in cited(reply)
    assert "1 memory left out" in reply


def test_many_excluded_matches_do_not_hide_a_cues_answer(project):
    answer = project.commit("Drop the lease early\n\nThe scheduler deadlock came from holding it.", date=LONG_AGO)
    for number in range(30):
        project.commit(f"Scheduler deadlock in legacy runner {number}", date=LONG_AGO)
    hook_file(project, "recall_queries: [What caused the scheduler deadlock?]", "exclude: [legacy runner]")
    assert recalled(project) == [answer]
    for _ in ("asked", "cached"):
        assert cited(Agent(project.root).send("UserPromptSubmit", prompt="thanks")) == [answer[:8]]


@pytest.mark.parametrize("spelling", ["{:.8}", "{}", "commit {:.7}"])
def test_a_commit_is_excluded_by_its_hash(project, spelling):
    kept = project.commit("Round cents half to even", {"pay.py": "a\n"})
    unwanted = project.commit("Cache the exchange rates", {"pay.py": "a\nb\n"})
    hook_file(project, f"exclude: [{spelling.format(unwanted)}]")
    assert recalled(project, "pay.py") == [kept]
    assert project.json("search", "exchange rates")["memories"] == []


def test_a_record_that_calls_itself_a_commit_is_excluded_by_its_path(project):
    project.write("docs/adr/old/0001.md", "---\ntype: commit\npaths: [pay.py]\n---\n# Keep floats for money\n")
    assert recalled(project, "pay.py") == ["docs/adr/old/0001.md"]
    hook_file(project, "exclude: [docs/adr/old/]")
    assert recalled(project, "pay.py") == []


@pytest.mark.parametrize("exclude", ["docs/adr/*", "nothing"])
def test_a_memory_that_waited_meets_the_excludes_of_the_next_pack(project, exclude):
    subjects = ("walrus", "zeppelin", "quokka", "marzipan", "obsidian")
    for subject in subjects:
        project.write(f"docs/adr/{subject}.md", f"# Adopt {subject} storage\n")
    hook_file(project)
    hook_file(project, "recall_queries:", *(f"  - Why {subject}?" for subject in subjects), path="a/MEMHOOKS.md")
    hook_file(project, f"exclude: [{exclude}]", path="b/MEMHOOKS.md")
    project.commit("wip", {"a/one.py": "1\n", "b/two.py": "2\n"}, LONG_AGO)
    project.run("recall", "a/one.py", "b/two.py")
    agent = Agent(project.root)
    assert agent.read("a/one.py").count("# Adopt") == 3
    assert agent.read("b/two.py").count("# Adopt") == (2 if exclude == "nothing" else 0)


def same_file(opened, path):
    return os.path.samestat(os.fstat(opened.fileno()), path.stat())


def indexes(project):
    return {path.name: path.stat().st_ino for path in (project.root / ".git/memhooks").rglob("*.db")}


def test_a_slip_in_our_sql_is_reported_and_deletes_nothing(example, monkeypatch):
    before = indexes(example)
    monkeypatch.setattr(History, "touching", lambda history, *_: history.db.execute("SELECT typo FROM commits"))
    pack = api.recall("retry", ["billing/charge.py"], cwd=example.root)
    assert "no such column: typo" in pack["warnings"][0]
    assert len(before) == 2 and indexes(example) == before


def test_only_the_damaged_index_is_thrown_away_and_only_under_its_lock(example):
    [records] = (example.root / ".git/memhooks").rglob("records.db")
    with sqlite3.connect(records) as db:
        db.execute("PRAGMA writable_schema = ON")
        db.execute("UPDATE sqlite_schema SET rootpage = 9999 WHERE name = 'records'")
    db.close()
    history = example.root / ".git/memhooks/history.db"
    with history.open("rb") as held, records.open("rb") as damaged:  # held open, so that no new file gets their inodes
        with Lock(str(records.with_name("records.lock"))):
            Agent(example.root).read("billing/charge.py")
            assert same_file(damaged, records)
        assert "could not ask" not in Agent(example.root).read("billing/charge.py")
        assert same_file(held, history) and not same_file(damaged, records)


def test_the_name_of_a_librarys_file_is_no_word_of_the_prompt(project):
    hook_file(project)
    commit = project.commit(
        "Cap the export batch at three rows", {"jobs/export.py": "def run():\n    pass\n"}, LONG_AGO
    )
    project.run("index")
    trace = (
        'Why does this crash?\n  File "{}", line 2, in run\nValueError: batch of 50 rows refused by upstream gateway'
    )
    assert cited(Agent(project.root).prompt(trace.format("/srv/app/jobs/export.py"))) == [commit[:8]]
    assert cited(Agent(project.root).prompt(trace.format("/usr/lib/python3/site-packages/tables/export.py"))) == []
