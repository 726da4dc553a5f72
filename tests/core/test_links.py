import pytest

from tests.support import Project

WRITES = [
    ({".claude": "{out}"}, ["pack", "--prompt", "kiosk", "--into", ".claude/CLAUDE.md"]),
    ({".claude": "{out}"}, ["pack", "--prompt", "kiosk", "--into", ".claude/new/CLAUDE.md"]),
    ({".claude": "{out}/deep"}, ["pack", "--prompt", "kiosk", "--into", ".claude/../CLAUDE.md"]),
    ({"docs": "hop", "hop": "{out}"}, ["pack", "--prompt", "kiosk", "--into", "docs/CLAUDE.md"]),
    ({"docs": ".git"}, ["pack", "--prompt", "kiosk", "--into", "docs/CLAUDE.md"]),
    ({".claude": "{out}"}, ["install", "claude"]),
    ({".memhooks": "{out}"}, ["remember", "Kiosks sleep."]),
    ({"MEMHOOKS.md": "{out}/notes.md"}, ["note", "Why do kiosks sleep?"]),
]


@pytest.mark.parametrize(("links", "command"), WRITES)
def test_no_write_follows_a_cloned_link_out_of_the_work_tree(project, tmp_path, links, command):
    (outside := tmp_path / "elsewhere" / "deep").mkdir(parents=True)
    for name, target in links.items():
        (project.root / name).symlink_to(target.format(out=outside.parent))
    project.commit("Add links")
    assert "leads out of the project" in project.run(*command, status=1).stderr
    assert [*outside.parent.rglob("*")] == [outside] and not (project.root / ".git/CLAUDE.md").exists()


def test_an_unpacked_archive_and_a_path_from_outside_are_checked_too(tmp_path):
    archive = Project(tmp_path / "archive", init=False)
    archive.write("MEMHOOKS.md", "---\n---\n")
    (outside := tmp_path / "elsewhere").mkdir()
    (archive.root / ".claude").symlink_to(outside)
    assert "leads out" in archive.run("install", "claude", status=1).stderr
    into = archive.root / ".claude/CLAUDE.md"
    assert "leads out" in archive.run("pack", "--prompt", "a b", "--into", into, cwd=outside, status=1).stderr
    assert not [*outside.iterdir()]


def test_a_link_within_the_work_tree_and_a_real_path_outside_it_are_written(project, tmp_path):
    project.write("docs/AGENTS.md", "Mine.\n")
    (project.root / "linked").symlink_to("docs")
    for path in (project.root / "linked/AGENTS.md", tmp_path / "worker.md"):
        project.run("pack", "--prompt", "kiosk", "--into", path)
        assert "## Memory Pack" in path.read_text()
