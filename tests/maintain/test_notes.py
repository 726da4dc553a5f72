import os
import subprocess
import sys

import pytest

from tests.maintain.support import PLAIN, anchors, call, cues, hook_file
from tests.support import PROJECT_ROOT, Project

SCRIPT = PROJECT_ROOT / "scripts/memhooks_update.py"


@pytest.fixture(autouse=True)
def opted_in(project):
    project.commit("Start", {"MEMHOOKS.md": PLAIN, "auth/MEMHOOKS.md": PLAIN, "auth/deep/token.py": ""})


def test_the_diff_holds_the_new_line_alone(project):
    project.commit("Ask", {"MEMHOOKS.md": "---\ntags: [b, a] # c\nrecall_queries:\n- A?\n\n# last\nbank: x\n---\nText"})
    (project.root / "MEMHOOKS.md").chmod(0o640)
    assert project.run("note", "Why retry?").stdout == "Noted in MEMHOOKS.md.\n"
    assert project.git("diff", "--numstat") == "1\t0\tMEMHOOKS.md"
    assert project.git("status", "--porcelain", "--ignored") == "M MEMHOOKS.md"
    assert (project.root / "MEMHOOKS.md").stat().st_mode & 0o777 == 0o640


def test_a_byte_order_mark_and_crlf_are_kept(project):
    path = project.write("MEMHOOKS.md", b"\xef\xbb\xbf---\r\ntags: a\r\n---\r\n")
    project.run("note", "Why →?")
    assert path.read_bytes() == '\ufeff---\r\ntags: a\r\nrecall_queries:\r\n  - "Why →?"\r\n---\r\n'.encode()


def test_awkward_notes_read_back_exactly(project):
    awkward = ["Retry: why twice?", "#12 cause?", "*.sql order?", "no"]
    for note in awkward:
        project.run("note", note)
    assert sorted(cue["value"] for cue in project.json("explain")["recall_queries"]) == sorted(awkward)


@pytest.mark.parametrize(
    "place", [("--path", "auth/deep/token.py"), ("--cwd", "auth/deep"), ("--cwd", "auth", "--path", "not/yet.py")]
)
def test_a_note_goes_to_the_nearest_hook_file_and_leaves_no_trace_once_removed(project, place):
    project.run("note", "--query", "Why rotate?", *place)
    assert (cues(project), cues(project, "auth/MEMHOOKS.md")) == ([], ["Why rotate?"])
    project.run("remove", "--query", "why  rotate", *place)
    assert project.git("status", "--porcelain") == ""


def test_the_same_question_gains_settings_and_is_never_there_twice(project):
    project.run("note", "Why retry?")
    assert "already" in project.run("note", "why  retry").stdout
    options = ["--role", "a", "--tag", "t", "--entity", '{"name": "Pay", "type": "service"}', "--resource", "docs/a.md"]
    project.run("note", "Why retry?", "--priority", "0.2", *options, "--backends", '{"mem0": {"top_k": 4}}')
    project.run("note", "Why retry?", "--priority", "0", "--role", "b", "--backends", '{"mem0": {"rerank": true}}')
    assert hook_file(project).fields["recall_queries"] == [
        {
            "query": "Why retry?",
            "priority": 0,
            "when": {"roles": ["a", "b"]},
            "entities": [{"name": "Pay", "type": "service"}],
            "resources": ["docs/a.md"],
            "tags": ["t"],
            "backends": {"mem0": {"top_k": 4, "rerank": True}},
        }
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- Why retry?  # the outage", '- query: "Why retry?"  # the outage\n  tags: ["t"]'),
        ("  - query: Why retry?\n    x-owner: pay", '  - query: Why retry?\n    x-owner: pay\n    tags: ["t"]'),
        ("- tags:  # few\n  - s\n  query: Why retry? # old", '- tags: ["s", "t"]  # few\n  query: Why retry? # old'),
        ("- {query: Why retry?, priority: 1}", '- query: "Why retry?"\n  priority: 1.0\n  tags: ["t"]'),
    ],
)
def test_settings_are_spliced_into_a_cue(project, before, after):
    frame = "---\nrecall_queries:\n{}\n# next\ntags: a\n---\n"
    path = project.write("MEMHOOKS.md", frame.format(before))
    project.run("note", "Why retry?", "--tag", "t")
    assert path.read_text() == frame.format(after)


@pytest.mark.parametrize(
    "entry", ["- {query: Why retry?, tags: [s], x-owner: pay}", "- query: Why retry?\n  tags:\n  - s  # the outage"]
)
def test_settings_never_cost_a_cue_its_comment_or_foreign_keys(project, entry):
    project.commit("Ask", {"MEMHOOKS.md": f"---\nrecall_queries:\n{entry}\n---\n"})
    assert "MEMHOOKS.md:3: " in project.run("note", "Why retry?", "--tag", "t", status=1).stderr
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([], 2, "QUESTION"),
        (["  "], 2, "empty"),
        (["One?\nTwo?"], 2, "one line"),
        (["x" * 1001], 2, "1,000"),
        (["Why?", "--priority", "2"], 2, "priority"),
        (["Why?", "--priority", "nan"], 2, "priority"),
        (["Why?", "--backends", "{"], 2, "JSON"),
        (["Why?", "--backends", '{"mem0": 4}'], 2, "backends.mem0"),
        (["Why?", "--entity", '{"type": "x"}'], 2, "name"),
        (["Why?", "--tag", "memhooks:auto"], 2, "anchors"),
        (["Why?", "--cwd", "missing"], 2, "no such directory"),
        (["Why?", "--path", ".git/config"], 2, "not in the work tree"),
        (["Why is ghp_" + "a1" * 18 + " refused?"], 1, "secret"),
        (["Why?", "--backends", '{"mem0": {"api_key": "abcdef123456"}}'], 1, "secret"),
        (["Why <PRIVATE>Acme</private>?"], 1, "private"),
    ],
)
def test_a_bad_note_is_refused_with_its_cause(project, arguments, status, cause):
    message = project.run("note", *arguments, status=status).stderr
    assert cause in message and "a1a1" not in message
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\ntags: [a\n---\n", "MEMHOOKS.md:2: not valid YAML"),
        ("---\n<<<<<<< ours\ntags: a\n=======\ntags: b\n>>>>>>> theirs\n---\n", "MEMHOOKS.md:2: git conflict markers"),
        ("x" * (256 * 1024 - 20), "limit of 256 KiB"),
    ],
    ids=["syntax", "conflict", "full"],
)
def test_a_file_that_cannot_be_spliced_is_left_alone(project, content, cause):
    path = project.write("MEMHOOKS.md", content)
    assert cause in project.run("note", "Why retry?", status=1).stderr
    assert path.read_text() == content


def test_a_link_leads_a_note_only_to_markdown_in_the_repository(project, tmp_path):
    other = Project(tmp_path / "other")
    link = project.root / "auth/MEMHOOKS.md"
    for target in (other.write("MEMHOOKS.md", PLAIN), project.write("deploy.yml", PLAIN)):
        link.unlink()
        link.symlink_to(target)
        assert "symbolic link" in project.run("note", "Why?", "--path", "auth", status=1).stderr
        assert target.read_text() == PLAIN
    (project.root / "away").symlink_to(other.root)
    project.run("note", "Why?", "--path", "away", status=2)
    link.unlink()
    link.symlink_to(project.write("shared.md", PLAIN))
    project.run("note", "Why?", "--path", "auth")
    assert link.is_symlink() and cues(project, "shared.md") == ["Why?"]


def test_without_a_hook_file_a_note_says_what_to_do(tmp_path):
    assert "memhooks init" in Project(tmp_path / "bare").run("note", "Why?", status=1).stderr


def test_removing_what_is_not_there_says_where_it_is(project):
    project.run("note", "Why retry twice?")
    assert "comes from MEMHOOKS.md" in project.run("remove", "Why retry twice?", "--path", "auth", status=1).stderr
    assert "did you mean `Why retry twice?`" in project.run("remove", "Why retry?", status=1).stderr


@pytest.mark.parametrize("python", [[sys.executable], [sys.executable, "-S"]], ids=["installed", "on PATH"])
def test_the_script_offers_init_event_and_note(tmp_path, python):
    project = Project(tmp_path / "scripted")
    project.write("a.py", "")

    def script(*arguments, stdin=""):
        return subprocess.run([*python, SCRIPT, *arguments], cwd=project.root, input=stdin.encode()).returncode

    assert script("init") == script("note", "--cwd", os.curdir, "--query", "Why?") == 0
    assert script(stdin=call(project, "Write", file_path="a.py")) == script("event", stdin="{") == 0
    assert (cues(project), anchors(project)) == (["Why?"], ["a.py"])
    assert script("note") == script("recall") == 2


def test_commas_separate_roles_as_they_do_when_asking(project):
    project.write("MEMHOOKS.md", "")
    project.run("note", "Why retry?", "--role", "reviewer, tester")
    assert project.json("explain", "--role", "tester")["effective_queries"][0]["roles"] == ["reviewer", "tester"]


def test_a_dry_run_of_remove_changes_nothing(project):
    project.commit("Ask", {"MEMHOOKS.md": "---\nrecall_queries: [Why retry?]\n---\n"})
    assert project.run("remove", "--query", "why retry", "--dry-run").stdout == "Would remove it from MEMHOOKS.md.\n"
    project.run("remove", "Why wait?", "--dry-run", status=1)
    assert project.git("status", "--porcelain") == ""


def test_a_small_number_in_a_backend_option_stays_a_number(project):
    project.write("MEMHOOKS.md", "---\nbackends:\n  mem0: {threshold: 1e-3, run_id: 12e45}\n---\n")
    project.run("note", "Why retry?", "--backends", '{"mem0": {"floor": 0.00001}}')
    (cue,) = project.json("explain")["effective_queries"]
    assert cue["backends"] == {"mem0": {"threshold": 0.001, "run_id": "12e45", "floor": 0.00001}}


def test_a_hash_in_quotes_is_no_comment_and_a_nested_foreign_key_is_not_lost(project):
    frame = "---\r\nrecall_queries:\r\n{}\r\n---\r\n"
    path = project.write("MEMHOOKS.md", frame.format("- 'Why? # 2' # old"))
    project.run("note", "Why? # 2", "--entity", "Pay")
    assert path.read_bytes() == frame.format('- query: "Why? # 2" # old\r\n  entities: ["Pay"]').encode()
    project.write("MEMHOOKS.md", before := frame.format("- query: Why?\r\n  entities: [{name: Tax, x-id: 4}]").encode())
    project.run("note", "Why?", "--entity", "Pay", status=1)
    assert path.read_bytes() == before
