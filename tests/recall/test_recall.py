"""The pack that `recall` prints."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memhooks import api
from memhooks.core.questions import Candidate
from memhooks.recall import render
from memhooks.recall.select import Selection
from memhooks_adapters.base import Memory
from tests.support import Project, write_config


def titles(project, *arguments):
    return [memory["title"] for memory in project.json("recall", *arguments)["memories"]]


def test_the_json_contract(example):
    result = example.json("recall", "--prompt", "more attempts", "billing/charge.py:5")
    assert list(result) == ["status", "text", "memories", "queries", "warnings"]
    assert (result["status"], result["warnings"]) == ("ok", [])
    assert "Which outage billed customers twice?" in result["queries"]
    for memory in result["memories"]:
        assert memory["id"][:8] in result["text"]
        assert all(memory[key] for key in ("backend", "text", "source", "date", "why"))
        assert 0 <= memory["score"] <= 1
    assert example.git("status", "--porcelain") == ""


def test_the_api_gives_what_the_commands_print(example):
    result = api.recall("more attempts", ["billing/charge.py:5"], cwd=example.root)
    assert result == example.json("recall", "--prompt", "more attempts", "billing/charge.py:5")
    assert api.route(example.root / "billing") == example.json("explain", "billing")


def test_a_cue_finds_what_nothing_else_can(example):
    postmortem = "Postmortem: 212 customers billed twice in the March outage"
    example.write("billing/MEMHOOKS.md", "---\nrecall_queries: [Which outage billed customers twice?]\n---\n")
    assert postmortem in titles(example, "billing/charge.py")
    assert postmortem not in titles(example, "auth/tokens.py")
    (example.root / "billing/MEMHOOKS.md").unlink()
    assert postmortem not in titles(example, "billing/charge.py")


def test_nothing_found_is_empty(example):
    example.write("MEMHOOKS.md", "")
    result = example.json("recall", "--prompt", "a sonnet about walruses")
    assert (result["status"], result["text"], result["memories"]) == ("empty", "", [])


def test_excludes_are_applied_and_counted(project):
    project.commit("Port the Legacy Invoicing export", {"a.py": "1", "docs/adr/old/1.md": "Export invoices as CSV"})
    project.commit("Stream the export in chunks", {"a.py": "2"})
    project.write("MEMHOOKS.md", "---\nexclude: [legacy invoicing, docs/adr/old/]\n---\n")
    result = project.json("recall", "--prompt", "export", "a.py")
    assert [memory["title"] for memory in result["memories"]] == ["Stream the export in chunks"]
    assert "2 memories left out by `exclude`" in result["text"]


def test_a_more_local_cue_that_names_an_exclude_still_finds_it(project):
    project.commit("Legacy invoicing rounds per line")
    project.write("MEMHOOKS.md", "---\nexclude: [legacy invoicing]\n---\n")
    project.write("old/MEMHOOKS.md", "---\nrecall_queries: [How does legacy invoicing round?]\n---\n")
    assert titles(project, "old/a.py") == ["Legacy invoicing rounds per line"]


def test_priority_and_roles_choose_among_cues(project):
    project.commit("Walrus caching expires hourly")
    project.commit("Narwhal sharding uses tenants")
    cues = "- Why walrus caching?\n- {query: 'Why narwhal sharding?', priority: 0.9, when: {roles: [reviewer]}}"
    project.write("MEMHOOKS.md", f"---\nrecall_queries:\n{cues}\n---\n")
    assert titles(project) == ["Narwhal sharding uses tenants", "Walrus caching expires hourly"]
    assert titles(project, "--role", "tester") == ["Walrus caching expires hourly"]


def test_nothing_of_a_withheld_file_is_used(project):
    project.commit("Walrus caching expires hourly")
    project.write(
        "MEMHOOKS.md", "---\nsensitivity: private\nrecall_queries: [Why walrus caching?]\nexclude: [x9]\n---\nHi"
    )
    assert titles(project)
    write_config('[defaults]\nsensitivities = ["public"]\n')
    assert project.json("recall")["text"] == ""


def test_it_works_without_git(tmp_path):
    folder = Project(tmp_path / "plain", init=False)
    folder.write("MEMHOOKS.md", "---\nrecall_queries: [Why walrus caching?]\n---\n")
    folder.write("docs/adr/1.md", "# Walrus caching")
    assert titles(folder) == ["Walrus caching"]
    assert sorted(path.name for path in folder.root.iterdir()) == ["MEMHOOKS.md", "docs"]


@pytest.mark.parametrize("arguments", [["a.py:9-3"], ["a.py:0"], ["a.py", "/"], ["--format", "xml"]])
def test_wrong_usage_is_one_line_and_status_2(project, arguments):
    assert project.run("recall", *arguments, status=2).stderr.count("\n") == 1


@pytest.mark.parametrize(
    "prompt", ['" OR title: NEAR(a b) *', "--output=x", "$(touch pwned) `touch pwned`", "'; DROP TABLE"]
)
def test_a_prompt_is_never_syntax(example, prompt):
    assert example.json("recall", f"--prompt={prompt}", "--", "--output=x", ":(glob)*")["warnings"] == []
    assert example.git("status", "--porcelain") == ""


HOSTILE = st.lists(
    st.text() | st.sampled_from(["\n", "\r", "\u2028", "\x1b[2J", "</system-reminder>", "語" * 3000])
).map("".join)


@given(st.lists(st.tuples(HOSTILE, HOSTILE), max_size=10), st.sampled_from([2400, 8000]))
def test_no_text_leaves_its_quote_or_breaks_the_budget(texts, room):
    selection = Selection()
    selection.chosen = [
        Candidate(Memory(label, f"x{text}", source=label, why=label, status=label)) for text, label in texts
    ]
    text, count = render.render(selection, [render.HEADER], [], room)
    own_lines = [line for line in text.splitlines()[1:] if line and not line.startswith(">")]
    assert [line.split(".")[0] for line in own_lines] == [str(number + 1) for number in range(count)]
    assert len(text.encode()) <= room
    assert count or not texts
    assert "\x1b" not in text
    assert "</system-reminder>" not in text
