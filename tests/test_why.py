"""`memhooks why`, on real histories."""

import pytest

from examples.talk import conversation_of
from memhooks.core.repo import find_repo
from memhooks.local.conversations import kept
from memhooks.queries import trail
from memhooks.queries.why import story_of
from tests.forges.github import comment, pull, thread, write_backup
from tests.support import Project

RETRY = "def retry(gateway, order):\n    pause = backoff_for(order, seconds=7)\n    return gateway.send(order, pause)\n"
SLOWER = RETRY.replace("=7", "=9")
OTHER = "".join(f"CONSTANT_NUMBER_{n} = {n}\n" for n in range(30))


def told(project, place):
    return [(one.memory.title, one.memory.why) for one in story_of(place, str(project.root)).entries]


def subjects(project, place):
    return [title for title, _ in told(project, place)]


def test_a_line_has_its_commits_and_its_revert_and_nothing_of_the_rest(example):
    story = example.json("why", "billing/charge.py:5")
    first, retry, six, revert = story["memories"]
    assert (first["title"], retry["change"]) == ("Initial commit", ["- ATTEMPTS = 1", "+ ATTEMPTS = 2"])
    assert (six["status"], revert["why"]) == (f"reverted by {revert['ref']}", f"reverts {six['ref']}")
    text = example.run("why", "billing/charge.py:5").stdout
    assert "> The gateway locks a merchant out" in text and "Idempotency" not in text
    assert "Idempotency" in example.run("why", "charge.py", cwd=example.root / "billing").stdout


def test_lines_are_followed_through_a_rename_two_moves_and_a_formatter(project):
    project.commit("Write", {"a.py": RETRY + OTHER})
    project.commit("Slow down", {"a.py": SLOWER + OTHER})
    posted = SLOWER.replace("send", "post")
    project.commit("Neighbour", {"a.py": posted + OTHER})
    project.commit("Sink", {"a.py": OTHER + posted})
    project.git("mv", "a.py", "b é.py")
    project.commit("Rename")
    project.commit("Split", {"b é.py": OTHER, "c.py": "import os\n" + posted})
    wrapped = posted.replace("(order, seconds=9)", "(\n        order,\n        seconds=9,\n    )")
    project.commit("Wrap", {"c.py": "import os\n" + wrapped})
    assert told(project, "c.py:5") == [
        ("Write", "added lines"),
        ("Slow down", "changed them"),
        ("Sink", "moved them in the file"),
        ("Rename", "renamed the file from a.py"),
        ("Split", "moved them from b%20é.py"),
        ("Wrap", "reformatted them"),
    ]


def test_a_revert_is_told_whether_it_took_lines_out_or_brought_them_back(project):
    project.commit("Write", {"a.py": RETRY})
    project.commit("Try a check", {"a.py": RETRY.replace("    return", "    check(order)\n    return")})
    project.git("revert", "--no-edit", "HEAD")
    project.commit("Drop the pause", {"a.py": RETRY.replace(RETRY.splitlines(True)[1], "")})
    project.git("revert", "--no-edit", "HEAD")
    assert subjects(project, "a.py:2") == ["Write", "Drop the pause", 'Revert "Drop the pause"']
    assert subjects(project, "a.py:2-3")[:3] == ["Write", "Try a check", 'Revert "Try a check"']
    assert subjects(project, "a.py:1") == ["Write"]


def test_a_merge_passes_each_line_to_the_side_that_wrote_it(project):
    project.commit("Write", {"a.py": RETRY + OTHER})
    project.git("switch", "-c", "side")
    project.commit("Slow down", {"a.py": SLOWER + OTHER})
    project.git("switch", "main")
    project.git("mv", "a.py", "b.py")
    project.commit("Rename", {"b.py": RETRY + OTHER + "LAST = 1\n"})
    project.git("merge", "--no-edit", "side")
    assert subjects(project, "b.py:2") == ["Write", "Slow down"]
    assert subjects(project, "b.py:34") == ["Rename"]


def test_what_is_not_committed_comes_last_and_hides_nothing(project):
    project.write("a.py", RETRY)
    assert "no commits yet" in project.run("why", "a.py:1").stdout
    project.commit("Write")
    project.write("a.py", OTHER + SLOWER)
    assert told(project, "a.py:32") == [("Write", "added lines"), ("", "changed them")]
    assert told(project, "a.py:31") == [("Write", "added lines")]
    project.write("new.py", "x = 1\n")
    assert "not committed yet: added lines" in project.run("why", "new.py").stdout
    (project.root / "a.py").rename(project.root / "moved.py")
    assert subjects(project, "moved.py:31") == ["Write", ""]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("billing/chrage.py:5", "did you mean billing/charge.py?"),
        ("billing/charge.py:99", "has 16 lines"),
        ("billing/charge.py:9-3", "cannot end before"),
        ("billing/charge.py:5,9", "write the lines as"),
        ("billing", "is a directory"),
    ],
)
def test_bad_input_names_its_cause(example, place, cause):
    assert cause in example.run("why", place, status=2).stderr


def test_what_cannot_be_seen_is_said(example, tmp_path, monkeypatch):
    assert example.json("why", "billing/charge.py:15-99")["notes"] == ["the file ends at line 16."]
    example.git("clone", "--depth=3", example.root.as_uri(), tmp_path / "shallow")
    story = Project(tmp_path / "shallow", init=False).json("why", "billing/charge.py:6")
    assert not story["memories"] and "--unshallow" in story["notes"][0]
    example.git("config", "uploadpack.allowFilter", "true")
    example.git("clone", "--filter=blob:none", example.root.as_uri(), tmp_path / "partial")
    assert "clone is partial" in Project(tmp_path / "partial", init=False).run("why", "billing/charge.py:5").stdout
    monkeypatch.setattr(trail, "MOST_STEPS", 2)
    assert "ask about fewer lines" in story_of("billing/charge.py:5", str(example.root)).notes[0]


def test_excludes_and_secrets_stay_out(project):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    project.commit("Write", {"a.py": f'KEY = "{secret}"\n', "MEMHOOKS.md": "---\nexclude: [walrus]\n---\n"})
    project.commit("The walrus plan", {"a.py": 'KEY = ""\n'})
    for form in ("text", "json"):
        shown = project.run("why", "a.py:1", "--format", form).stdout
        assert "Write" in shown and "1 left out by `exclude`" in shown
        assert secret not in shown and "walrus" not in shown


def test_a_long_story_fits_the_room_that_it_is_given(project):
    for number in range(12):
        project.commit(f"Step {number}\n\n" + "Because. " * 200, {"a.py": f"LIMIT = {number}\n"})
    text = story_of("a.py:1", str(project.root)).text(3000)
    assert len(text.encode()) <= 3000 and "Step 0" in text and "Step 11" in text and "did not fit" in text


def test_conversations_and_reviews_of_these_lines_take_their_places(project):
    project.commit("Start", {"old.py": OTHER}, date="2024-01-01T00:00:00Z")
    sha = project.commit("Retry", {"old.py": OTHER + RETRY}, date="2024-03-03T00:00:00Z")
    project.git("mv", "old.py", "pay.py")
    project.commit("Rename")
    scripts = {
        "writer": f"U: Add a pause before we send again\nedit old.py: {RETRY.splitlines()[1]}",
        "decider": "U: Look at retries\nread pay.py\nA: Shall I cache it?\n"
        "U: No, never cache backoff_for, because each order has its own limit.",
        "elsewhere": "U: Add a constant\nedit pay.py: CONSTANT_NUMBER_3 = 3\nU: No, never renumber CONSTANT_NUMBER_3.",
    }
    for days, (id, script) in enumerate(scripts.items()):
        kept.save(find_repo(str(project.root)), conversation_of(script, id, 9 - days))
    threads = [
        thread("old.py", RETRY, 33, comment("Keep seven seconds, because the gateway bans a merchant who is sooner.")),
        thread("pay.py", OTHER[:200], 9, comment("These should be an enum, because they are never added up.")),
    ]
    opening = comment("Orders were lost because one timeout ended them.", time="2024-03-01T00:00:00Z")
    merged = pull(1, "Retry orders", opening, threads=threads, commits=[(sha, "2024-03-03T00:00:00Z", "Retry")])
    project.run("import", "github", "--from", write_backup(project.root.parent / "backup", merged))
    story = project.json("why", "pay.py:31-33")["memories"]
    assert [one["why"] for one in story] == [
        f"the pull request of {sha[:8]}",
        "review of pay.py:33",
        "added lines",
        "wrote these lines",
        "said about backoff_for",
        "renamed the file from old.py",
    ]


@pytest.mark.parametrize("lines", ["3", "1-5"])
def test_a_line_inside_a_private_span_is_shown_neither_as_it_is_nor_as_it_was(project, lines):
    for word in ("quokka", "wombat"):
        project.commit("Note the contact", {"notes.md": f"Vendor\n<private>\nAsk {word}\n</private>\nThe end\n"})
    told = project.run("why", f"notes.md:{lines}").stdout
    assert "Note the contact" in told and "quokka" not in told and "wombat" not in told
    assert "The end" in project.run("why", "notes.md:5").stdout
