import pytest

from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from tests.support import Project, write_config


def settings_of(project):
    return load_settings(find_repo(str(project.root)))


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Team/shop.git",
        "https://user:token@example.com/team/shop",
        "ssh://git@example.com:22/team/shop/",
    ],
)
def test_every_spelling_of_a_remote_is_one_project(project, url):
    project.git("remote", "add", "origin", url)
    assert settings_of(project).project == "example.com/team/shop"


def test_worktrees_and_local_clones_are_the_same_project(project, tmp_path):
    project.commit("start")
    project.git("worktree", "add", "-q", tmp_path / "linked")
    project.git("clone", "-q", project.root, tmp_path / "clone")
    others = [Project(tmp_path / name, init=False) for name in ("linked", "clone")]
    assert {settings_of(other).project for other in others} == {settings_of(project).project}


def test_settings_survive_adding_a_remote(project):
    project.run("init", "--local")
    project.git("remote", "add", "origin", "https://example.com/team/shop")
    assert settings_of(project).enabled is True


def test_a_project_overrides_the_defaults(project):
    write_config(f'[defaults]\nanchors = "off"\nbanks = "one"\n[projects."{project.root}"]\nanchors = "file"\n')
    settings = settings_of(project)
    assert (settings.anchors, settings.banks, settings.warnings) == ("file", ["one"], [])


def test_a_bad_key_costs_only_itself(project):
    write_config('[defaults]\nanchrs = "off"\ndeadline = "soon"\ncapture = true\n')
    settings = settings_of(project)
    assert (settings.capture, settings.deadline) == (True, 2.0)
    assert "did you mean `anchors`" in "".join(settings.warnings)
    assert "`deadline`" in "".join(settings.warnings)


def test_a_broken_config_names_its_line_fails_closed_and_is_not_rewritten(project):
    path = write_config('[defaults]\nsensitivities = ["public"\nx = 1\n')
    settings = settings_of(project)
    assert settings.sensitivities == []
    assert "line 3" in settings.warnings[0]
    assert str(path) in project.run("init", "--local", status=1).stderr
    assert path.read_text().endswith("x = 1\n")


def test_init_local_keeps_comments_and_the_work_tree(project):
    path = write_config("# mine\n[defaults]\ncapture = false # really\n")
    project.run("init", "--local")
    assert path.read_text().startswith("# mine\n[defaults]\ncapture = false # really\n")
    assert project.git("status", "--porcelain") == ""


def test_a_config_as_people_type_it(project):
    write_config('\ufeff[defaults]\r\nanchors =\xa0"File"\r\nbanks = ["a\xa0b"]\r\n')
    settings = settings_of(project)
    assert (settings.anchors, settings.banks, settings.warnings) == ("file", ["a\xa0b"], [])
