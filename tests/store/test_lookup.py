"""`search`, `timeline` and `show`."""

import pytest

from tests.adapters.stub import Stub
from tests.store import remember
from tests.support import write_config

ADR = "docs/adr/0001-integer-cents.md"


def titles(project, *arguments):
    return [memory["title"] for memory in project.json(*arguments)["memories"]]


def test_three_steps_lead_from_a_word_to_the_full_text(example):
    commit = example.git("log", "--format=%H", "--grep=Postmortem")[:8]
    assert example.run("search", "outage", "--detail", "ids_only").stdout == f"{commit}\n"
    summary = f"{commit}  2025-03-11  commit  Postmortem: 212 customers billed twice in the March outage\n"
    assert example.run("search", "outage").stdout == summary
    assert "Anything resent" in example.run("search", "outage", "--detail", "detailed").stdout
    before, centre, after = example.run("timeline", commit, "--count", "1").stdout.splitlines(keepends=True)
    assert ("Retry a charge" in before, centre, "Send the order id" in after) == (True, f"→ {summary}", True)
    shown = example.json("show", commit, ADR)["memories"]
    assert [one["text"] for one in shown] == [
        example.git("log", "-1", "--format=%B", commit),
        (example.root / ADR).read_text().strip(),
    ]


@pytest.mark.parametrize("query", [["walrus"], []])
def test_filters_hold_with_or_without_words_and_past_the_limit(project, query):
    project.commit("Walrus commit", {"a/x.py": ""}, date="2024-05-01T23:30:00Z")
    project.write(".memhooks/memories/old.md", "---\ntype: error_fix\ndate: 2024-01-01\npaths: b/y.py\n---\nOld walrus")
    for number in range(10):
        project.write(f".memhooks/memories/{number}.md", "---\nimportance: critical\n---\nWalrus")
    for options, expected in [
        (["--type", "error-fix"], ["Old walrus"]),
        (["--type", "commit"], ["Walrus commit"]),
        (["--path", "b"], ["Old walrus"]),
        (["--path", "a/x.py"], ["Walrus commit"]),
        (["--until", "2024-01-01"], ["Old walrus"]),
        (["--since", "2024-05-01", "--until", "2024-05-01"], ["Walrus commit"]),
        (["--since", "1d"], ["Walrus"] * 2),
    ]:
        assert titles(project, "search", *query, "--limit", "2", *options) == expected


def test_a_server_takes_turns_with_local_and_its_failure_costs_only_itself(project):
    names = [remember(project, f"Walrus {number}") for number in range(2)]
    note = {"id": "n:1", "text": "The wiki's walrus."}
    with Stub(lambda call: [note] if call.path.startswith("/find") else note) as wiki:
        write_config(
            '[defaults]\nbackends = ["local", "wiki"]\ndeadline = 60\n[backends.wiki]\nkind = "generic"\n'
            f'url = "{wiki.url}/find/{{query}}"\nget = {{url = "{wiki.url}/notes/{{id}}"}}'
        )
        listed = project.run("search", "walrus <private>Quokka</private>", "--detail", "ids_only").stdout.split()
        assert listed == [names[1], "wiki:n:1", names[0]]
        assert note["text"] in project.run("show", "wiki:n:1").stdout
        assert project.run("timeline", "wiki:n:1").stdout.startswith("→ wiki:n:1")
        assert "Quokka" not in wiki.everything_sent()
        wiki.answer = lambda call: (500, {})
        found = project.json("search", "walrus")
    assert (found["status"], len(found["memories"])) == ("partial", 2)
    assert found["warnings"][0].startswith("could not ask wiki")


def test_a_timeline_orders_the_memories_of_one_day(project):
    names = [remember(project, text) for text in ("Zebra", "Mole", "Ant")]
    assert titles(project, "timeline", names[1]) == ["Zebra", "Mole", "Ant"]


def test_what_is_not_current_is_marked(example):
    assert "[reverted by " in example.run("search", "six").stdout


def test_an_exclude_holds_until_a_memory_is_asked_for_by_id(example):
    name = remember(example, "Legacy invoicing rounds up.")
    done = example.run("search", "invoicing")
    assert (done.stdout, "1 left out by `exclude`" in done.stderr) == ("", True)
    assert "rounds up" in example.run("show", name).stdout


def test_a_missing_id_costs_none_of_the_others(example):
    done = example.run("show", "nothing", ADR, status=1)
    assert ("integer cents" in done.stdout, "no memory has the id nothing" in done.stderr) == (True, True)


def test_neither_escapes_nor_private_text_are_printed(project):
    project.write(".claude/memory/a.md", '---\nid: a1\ntags: ["\\e[2J"]\n---\nWalrus \x1b[31m<private>Quokka</private>')
    for arguments in (["search", 'walrus" OR *', "--detail", "detailed"], ["timeline", "a1"], ["show", "a1"]):
        shown = project.run(*arguments).stdout
        assert ("Walrus" in shown, "\x1b" in shown, "Quokka" in shown) == (True, False, False)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--since", "01/02/2025"], "2025-03-14"),
        (["--since", "2025-02-01", "--until", "2025-01-01"], "before they start"),
        (["--limit", "0"], "from 1"),
        (["--path", ".."], "not in the work tree"),
        (["<private>x"], "<private>"),
    ],
)
def test_a_bad_filter_is_named(project, options, cause):
    assert cause in project.run("search", *options, status=2).stderr
