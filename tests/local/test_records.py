"""Recall from Markdown records."""

import pytest

ADR = "# 3. Queue mail through Postgres\n\nDate: 2025-02-03\n\n## Status\n\n{}\n\nA broker was one more thing to run.\n"


def memories(project, *arguments):
    return project.json("recall", *arguments)["memories"]


@pytest.mark.parametrize("folder", ["docs/adr", "services/mail/decisions", ".claude/memory", ".memhooks/memories"])
def test_a_record_is_found_verbatim_with_its_date(project, folder):
    project.commit("add", {f"{folder}/0003-queue.md": ADR.format("Accepted")})
    (found,) = memories(project, "--prompt", "why no mail broker?")
    assert (found["source"], found["date"], found["status"]) == (f"{folder}/0003-queue.md", "2025-02-03", "")
    assert found["text"] == ADR.format("Accepted").strip()


def test_the_index_follows_edits_and_deletions(project):
    path = project.write("docs/adr/0003-queue.md", ADR.format("Accepted"))
    assert memories(project, "--prompt", "broker")
    path.write_text(ADR.format("Superseded by [ADR 7](0007-broker.md)"))
    assert memories(project, "--prompt", "broker")[0]["status"] == "superseded by ADR 7"
    path.unlink()
    assert memories(project, "--prompt", "broker") == []


@pytest.mark.parametrize(
    "name", ["docs/adr/0003-queue.md", "0003-queue", "queue mail through postgres", "notes/mail.md"]
)
def test_a_knowledge_page_is_named_by_path_or_title(project, name):
    project.write("docs/adr/0003-queue.md", ADR.format("Accepted"))
    project.write("notes/mail.md", ADR.format("Accepted"))
    project.write("MEMHOOKS.md", f"---\nknowledge_pages: [{name}]\n---\n")
    (found,) = memories(project, "x.py")
    assert found["why"] == "knowledge page of MEMHOOKS.md"


def test_nothing_outside_the_repository_is_read(project, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/secret.md").write_text("The walrus password")
    (project.root / "docs/adr").mkdir(parents=True)
    (project.root / "docs/adr/link.md").symlink_to(tmp_path / "outside/secret.md")
    (project.root / "decisions").symlink_to(tmp_path / "outside")
    pages = f"[../outside/secret.md, docs/adr/link.md, decisions/secret.md, {tmp_path}/outside/secret.md]"
    project.write("MEMHOOKS.md", f"---\nknowledge_pages: {pages}\n---\n")
    assert memories(project, "--prompt", "walrus password") == []


def test_a_record_about_a_path_comes_with_that_path(project):
    project.write(".memhooks/memories/a.md", "---\nid: a1\npaths: [billing/]\n---\nNever round before summing.")
    assert [(found["id"], found["why"]) for found in memories(project, "billing/tax.py")] == [("a1", "about billing")]
    assert memories(project, "auth/token.py") == []


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf---\r\nTags: [no, 1.10]\r\n---\r\nWalrus facts",
        b"\n---\ntitle: a: b\ntags: no, 1.10\n---\nWalrus facts",
        "---\ntags:\n- no\n- 1.10\n---\nWalrus facts".encode("utf-16"),
    ],
)
def test_a_record_as_people_save_it(project, content):
    project.write(".claude/memory/a.md", content)
    (found,) = memories(project, "--prompt", "walrus")
    assert (found["text"], found["tags"]) == ("Walrus facts", ["no", "1.10"])


def test_a_hook_file_cannot_name_an_ignored_page(project):
    project.write(".gitignore", "*.local.md\n")
    project.write("notes.local.md", "Mine alone")
    project.write("MEMHOOKS.md", "---\nknowledge_pages: [notes.local.md]\n---\n")
    assert memories(project) == []
