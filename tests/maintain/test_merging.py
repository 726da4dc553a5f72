import os
import re
import subprocess

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memhooks.core.repo import Repo, find_repo
from memhooks.hookfile import entries
from memhooks.hookfile.anchor_block import with_anchors
from memhooks.hookfile.document import Document
from memhooks.hookfile.entries import CUES
from memhooks.maintain import merge_driver
from memhooks.maintain.merge_driver import merge
from memhooks.maintain.notes import add_note
from tests.hookfile.test_splicing import hook_files, texts
from tests.maintain.support import PLAIN, anchors, block, cues, edit
from tests.support import PROJECT_ROOT, Project


def merged(base, ours, theirs):
    versions = [version if isinstance(version, bytes) else version.encode() for version in (base, ours, theirs)]
    return merge(Repo(str(PROJECT_ROOT)), *versions, marker_size=7)


def asking(*lines, rest=""):
    return "---\nrecall_queries:\n" + "".join(f"  {line}\n" for line in lines) + f"---\n{rest}"


def diverge(project):
    """Two branches that each add an anchor and a note."""
    project.run("init")
    start = project.commit("Start")
    for branch in ("ours", "theirs"):
        project.git("switch", "-qc", branch, start)
        edit(project, f"{branch}.py")
        project.run("note", f"Why {branch}?")
        project.commit(branch)
    project.git("switch", "-q", "ours")


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_two_branches_merge_with_all_four(project, how):
    diverge(project)
    project.git(how, "theirs")
    assert (sorted(cues(project)), anchors(project)) == (["Why ours?", "Why theirs?"], ["ours.py", "theirs.py"])
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("program", [None, "#!/bin/sh\necho ModuleNotFoundError >&2; exit 1\n"], ids=["gone", "broken"])
def test_without_memhooks_git_marks_the_conflict_and_drops_no_side(project, tmp_path, monkeypatch, program):
    diverge(project)
    folder = Project(tmp_path / "my 100% bin", init=False)
    path = folder.write("memhooks", program or "")
    path.chmod(0o755)
    monkeypatch.setattr(merge_driver.sysconfig, "get_path", lambda name: str(folder.root))
    merge_driver.set_up(find_repo(str(project.root)))
    if not program:
        path.unlink()
    env = {**os.environ, "PATH": os.defpath}
    assert subprocess.run(["git", "merge", "theirs"], cwd=project.root, env=env, capture_output=True).returncode == 1
    text = (project.root / "MEMHOOKS.md").read_text()
    assert all(part in text for part in ("<<<<<<< ours", "Why ours?", "Why theirs?", "ours.py", "theirs.py"))


def test_git_finds_the_driver_without_our_path_and_reports_its_conflicts(project):
    diverge(project)
    for branch in ("theirs", "ours"):
        project.git("switch", "-q", branch)
        project.commit("Relabel", {"MEMHOOKS.md": (project.root / "MEMHOOKS.md").read_text().replace("/v1", branch)})
    env = {**os.environ, "PATH": os.defpath}
    assert subprocess.run(["git", "merge", "theirs"], cwd=project.root, env=env, capture_output=True).returncode == 1
    text = (project.root / "MEMHOOKS.md").read_text()
    assert text.count("<<<<<<<") == 1 and text.endswith(block("ours.py", "theirs.py"))


def test_setting_up_twice_is_the_same_as_once_and_respects_other_choices(project, tmp_path):
    attributes = project.write(".git/info/attributes", "*.png binary")
    for _ in range(2):
        merge_driver.set_up(find_repo(str(project.root)))
    assert attributes.read_text() == "*.png binary\nMEMHOOKS.md merge=memhooks\n"
    assert project.git("status", "--porcelain") == ""
    other = Project(tmp_path / "other")
    other.write(".gitattributes", "MEMHOOKS.md merge=custom\n")
    merge_driver.set_up(find_repo(str(other.root)))
    assert other.git("check-attr", "merge", "MEMHOOKS.md").endswith("custom")


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        (asking("- A?", "- B?"), asking("- B?"), asking("- A?", "- C?", "- B?"), asking("- C?", "- B?")),
        (asking("- A?", "- B?"), asking("- B?"), asking("- A?"), "---\n---\n"),
        (
            asking("- A?", "- B?"),
            asking("- C?", "- A?", "- B?"),
            asking("- A?", "- B?", "- C?"),
            asking("- A?", "- B?", "- C?"),
        ),
        (
            asking("- A?"),
            asking("- A?", "# mine", "- B?  # why"),
            asking("- A?", "# yours", "- query: C?", "  x-own: 1"),
            asking("- A?", "# mine", "- B?  # why", "# yours", "- query: C?", "  x-own: 1"),
        ),
        (
            asking("- A?", "- B?"),
            asking("- B?"),
            asking("- query: A?", "  priority: 1", "- B?"),
            asking("- query: A?", "  priority: 1", "- B?"),
        ),
        (PLAIN + block("a", "b"), PLAIN + block("b", "c"), PLAIN + block("a", "d"), PLAIN + block("c", "d")),
        ("", asking("- A?"), asking("- B?"), asking("- A?", "- B?")),
        (
            '---\nrecall_queries: ["A?"]\n---\n',
            '---\nrecall_queries: ["A?", "B?"]\n---\n',
            '---\nrecall_queries: ["A?", "C?"]\n---\n',
            '---\nrecall_queries: ["A?", "C?", "B?"]\n---\n',
        ),
        (PLAIN, PLAIN + "Prose.\n", PLAIN + block("a"), PLAIN + "Prose.\n" + block("a")),
    ],
    ids=["removed", "emptied", "same", "comments", "changed", "anchors", "new file", "flow", "prose"],
)
def test_cues_and_anchors_merge_as_sets(base, ours, theirs, result):
    outcome = merged(base, ours, theirs)
    assert (outcome.data.decode(), outcome.is_clean) == (result, True)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (asking("- A?", rest="one\n"), asking("- A?", rest="two\n")),
        (asking("- A?", "- {query: B?, tags: [one]}"), asking("- A?", "- {query: B?, tags: [two]}")),
        (asking("- A?", "- [one"), asking("- A?", "- two")),
    ],
    ids=["prose", "settings", "broken"],
)
def test_a_real_disagreement_is_a_conflict_that_holds_both_sides(ours, theirs):
    outcome = merged(asking("- A?"), ours, theirs)
    assert not outcome.is_clean
    assert all(part in outcome.data for part in (b"<<<<<<< ours", b"one", b"two"))


@settings(max_examples=40, phases=[Phase.generate])
@given(hook_files(), st.data())
def test_any_two_sets_of_our_own_changes_merge_cleanly(base, data):
    sides = []
    for side in ("ours", "theirs"):
        document = base
        for cue in base.entries(CUES):
            if data.draw(st.integers(0, 3)) == 3:
                document = entries.remove(document, CUES, cue)
        for note in (f"Why {side}?", "Why both?"):
            document = entries.add(document, CUES, note, data.draw(st.integers(0, 5)))
        sides.append(with_anchors(document, [*base.file.anchors, f"{side}.py"]))
    outcome = merged(base.data, *(side.data for side in sides))
    assert outcome.is_clean, outcome.data.decode(base.encoding)
    result = Document.read(outcome.data, "")
    kept = set(texts(sides[0])) & set(texts(sides[1]))
    assert sorted(texts(result)) == sorted({*kept, "Why ours?", "Why theirs?"})
    assert sorted(result.file.anchors) == sorted([*base.file.anchors, "ours.py", "theirs.py"])
    assert (result.mark, result.file.guidance) == (base.mark, base.file.guidance)


def test_without_the_driver_most_pairs_of_notes_still_merge(project):
    base = asking(*(f"- Why was rule {number} made?" for number in range(8)))
    versions = []
    for number in range(12):
        path = project.write("MEMHOOKS.md", base)
        add_note(find_repo(str(project.root)), "", f"Why did release {number} slip?")
        versions.append(project.write(f"{number}.md", path.read_bytes()))
    path.write_text(base)
    pairs = [(ours, theirs) for ours in versions for theirs in versions if ours < theirs]
    runs = [subprocess.run(["git", "merge-file", "-p", a, path, b], capture_output=True) for a, b in pairs]
    assert sum(run.returncode != 0 for run in runs) < len(pairs) / 5


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (asking("- A?", "- B?  # one"), asking("- A?", "- B?  # two")),
        (asking("- A?", "# one", "- B?"), asking("- A?", "# two", "- B?")),
        (asking("- A?  # one"), asking("- two?")),
        (asking("- query: A?", "  x-note: one"), asking("- two?")),
        (asking("- A?", "- query: B?", "  x-note: one"), asking("- A?", "- query: B?", "  x-note: two")),
    ],
    ids=["both add", "both add above", "annotated and removed", "own key and removed", "own keys"],
)
def test_no_remark_is_dropped_whichever_side_wrote_it(ours, theirs):
    for sides in ((ours, theirs), (theirs, ours)):
        data = merged(asking("- A?"), *sides).data
        assert b"one" in data and b"two" in data


@settings(max_examples=60, phases=[Phase.generate])
@given(st.data())
def test_a_comment_survives_unless_one_side_deleted_it(data):
    def version(author):
        lines = []
        for cue in data.draw(st.lists(st.sampled_from("ABC"), min_size=1, unique=True)):
            above, beside = (data.draw(st.sampled_from(["", "", "base", author])) for _ in range(2))
            lines += [f"# {above} on {cue}."] * bool(above) + [f"- {cue}?" + f"  # {beside} by {cue}." * bool(beside)]
        return asking(*lines)

    versions = [version(author) for author in ("base", "ours", "theirs")]
    old, mine, yours = (set(re.findall("#.*", text)) for text in versions)
    assert set(re.findall("#.*", merged(*versions).data.decode())) >= (mine & yours) | ((mine | yours) - old)
