"""Records as different teams and tools write them, and the agents' own notes."""

import json
import re

import pytest

from memhooks.local.records.reader import parse_record

TEXT = "A broker was one more thing to run.\n"


def found(project):
    return {memory["source"]: memory for memory in project.json("search", "broker")["memories"]}


@pytest.mark.parametrize(
    ("top", "status"),
    [
        ("| Owner | Status |\n|--|--|\n| Mail | **Superseded** by [ADR-9](9.md) |", "superseded by ADR-9"),
        ("# Queue\n\n| | |\n|--|--|\n| Status | Rejected |", "rejected"),
        ("# Queue\n\n> [!WARNING]\n> This decision has been superseded by ADR 9.", "superseded by ADR 9"),
        ('# Queue\n\n!!! warning "Deprecated"\n\n    See the outbox.', "deprecated"),
        ("# Queue\n\n- Status: ~~Accepted~~ Withdrawn", "withdrawn"),
        ("# Queue\n\n- Status: Accepted\n- Superseded by: ADR-9", "superseded by ADR-9"),
        ("# Queue\n\n**Status**\n\nAccepted, later superseded by ADR-9", "superseded by ADR-9"),
        ("# Queue (obsolete)", "obsolete"),
        ("Queue\n=====\n\n:Status: Rejected", "rejected"),
        ("Queue\n=====\n\n.. warning::\n\n   Replaced by :doc:`0009`", "replaced by 0009"),
        ("= Queue\n\n== Status\n\nSuperseded by xref:9.adoc[ADR 9]", "superseded by ADR 9"),
        ("# Queue\n\n- Status: Accepted\n- Superseded by: N/A", ""),
        ("# Queue\n\n> This decision supersedes ADR 2, which is deprecated.", ""),
        ("# Remove deprecated flags\n\n> Deprecated flags go after a year.", ""),
        ("# Queue\n\n## Options\n\n| Status | Name |\n|--|--|\n| Rejected | Kafka |\n\n> Rejected: too big", ""),
        ("# Queue\n\n## Example\n\n```yaml\nstatus: rejected\n```", ""),
        ("# Queue\n\nStatus: Accepted\n\n## Options\n\nStatus: Rejected", ""),
    ],
)
def test_status(top, status):
    assert parse_record(f"{top}\n\n## Decision\n\n{TEXT}", "").status == status


@pytest.mark.parametrize(
    "top",
    [
        "| Status | Date |\n|:--|:--|\n| Accepted | 2021-06-07 |\n\n## Context",
        "| Date | Owner | Status |\n|--|--|--|\n| 2021/6/7 | Mail | Accepted |",
        "- Feature Name: mail\n- Start Date: 2021-06-07\n\n# Summary",
        "import Note from './Note'\n\n# Queue mail\n\n> **Date:** June 7, 2021",
        ".. _queue:\n\n==========\nQueue mail\n==========\n\nStatus\n------\n\nAccepted on 7 June 2021",
        "= Queue mail\n:revdate: 2021-06-07\n\n== Context",
    ],
)
def test_title_and_date(top):
    record = parse_record(f"{top}\n\n{TEXT}", "2030-01-01", "003-queue-mail")
    assert (record.title, record.date) == ("Queue mail", "2021-06-07")


def test_an_undated_record_has_its_day_in_git(project):
    files = {"adr/1-queue.md": TEXT, ".claude/memory/queue.md": f"Note. {TEXT}"}
    project.commit("add", files, date="2020-02-03T12:00:00Z")
    project.git("mv", "adr", "rfcs")
    project.commit("move", {".claude/memory/queue.md": f"Notes. {TEXT}"}, date="2021-02-03T12:00:00Z")
    project.commit("reword", {"rfcs/1-queue.md": f"{TEXT}Truly.\n"}, date="2022-02-03T12:00:00Z")
    dates = {source: memory["date"] for source, memory in found(project).items()}
    assert dates == {"rfcs/1-queue.md": "2020-02-03", ".claude/memory/queue.md": "2021-02-03"}


def test_what_is_read_from_where(project, tmp_path):
    records = ["mail/choices/1-a.rst", "log/mail/20210607-b.md", "docs/RFCs/7-c/index.mdx", "adr/9-mail-template.md"]
    others = {
        "mail/.adr-dir": "choices\n",
        ".log4brains.yml": "project:\n  adrFolder: .\n  packages:\n    - adrFolder: './log/mail'\n",
        ".adr-dir": "../outside\n",
        "guide.md": TEXT,
        "adr/2021/README.md": TEXT,
        "adr/rfc_template_short.md": TEXT,
        "adr/start-here.md": f"# ADR-NNN: [short title]\n\n{TEXT}",
        "adr/templates/security.md": "# Review\n\n{Name the broker}\n\n{Name the risk}\n",
        "adr/toc.md": "# Log\n\nAll of them:\n\n* [Broker](1.md)\n* [Mail](2.md)\n",
        ".claude/memory/MEMORY.md": "# Notes\n\n- [Broker](b.md): none\n",
    }
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/1.md").write_text(TEXT)
    project.commit("add", {name: f"{TEXT}\nSee {name}" for name in records} | others)
    assert sorted(found(project)) == sorted(records)


def claude_folder(home, project):
    folder = home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project.root)) / "memory"
    folder.mkdir(parents=True)
    return folder


def test_the_agents_own_notes_are_personal_and_never_changed(project, home):
    claude, gemini = claude_folder(home, project), home / ".gemini/tmp/shop/memory"
    gemini.mkdir(parents=True)
    (home / ".gemini/projects.json").write_text(json.dumps({"projects": {str(project.root): "shop"}}))
    note = "---\nname: Mail\ndescription: No broker\nmetadata:\n  type: feedback\n---\nKeep the queue in Postgres."
    files = {claude / "a.md": note, claude / "b.md": note + " Always.", gemini / "MEMORY.md": f"- {TEXT}"}
    for path, text in files.items():
        path.write_text(text)
    memories = found(project)
    assert sorted(memories) == ["personal/claude/a.md", "personal/claude/b.md", "personal/gemini/MEMORY.md"]
    assert memories["personal/claude/a.md"]["type"] == "feedback"
    assert "Postgres" in project.run("pack", "--prompt", "broker").stdout
    project.run("pack", "--prompt", "broker", "--into", "AGENTS.md")
    assert not re.search("Postgres|one more thing", (project.root / "AGENTS.md").read_text())
    for name in ("personal/claude/a.md", str(claude / "a.md")):
        project.run("forget", name, status=1)
    project.run("consolidate", "--yes")
    assert {path: path.read_text() for path in files} == files


def test_a_folder_of_the_same_name_may_be_another_projects(project, home):
    folder = claude_folder(home, project)
    (folder / "a.md").write_text(TEXT)
    transcript = folder.parent / "1.jsonl"
    transcript.write_text(json.dumps({"cwd": f"{project.root.parent}_{project.root.name}"}))
    assert not found(project)
    transcript.write_text(json.dumps({"cwd": str(project.root / "src")}))
    assert [*found(project)] == ["personal/claude/a.md"]


def test_only_the_users_own_settings_move_the_notes(project, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/a.md").write_text(TEXT)
    project.write(".claude/settings.local.json", json.dumps({"autoMemoryDirectory": str(tmp_path / "notes")}))
    assert [*found(project)] == ["personal/claude/a.md"]
    project.git("add", "-f", ".claude/settings.local.json")
    assert not found(project)
