"""What the user keeps for a project follows the repository, and reaches no other."""

import shutil

import pytest

from examples.agent import Agent
from memhooks.core import state
from memhooks.core.config import load_settings, project_ids
from memhooks.core.repo import find_repo
from memhooks.local.records.folders import personal_folders
from tests.store import kept_files, remember
from tests.support import Project, write_config

OLD, NEW = "https://example.invalid/ann/shop", "git@example.invalid:acme/store.git"


def repo_of(project):
    return find_repo(str(project.root))


def with_origin(project, url):
    project.git("config", "remote.origin.url", url)
    return project


def renamed(project, name="renamed"):
    return Project(project.root.rename(project.root.with_name(name)), init=False)


def furnish(project):
    """A setting and a folder of any kind, stored under the project's present name."""
    write_config(f'[projects."{project_ids(repo_of(project))[0]}"]\nenabled = false\n')
    return personal_folders(repo_of(project), "things")[0]


def has(project, folder):
    has_setting = load_settings(repo_of(project)).enabled is False
    assert has_setting == (folder in personal_folders(repo_of(project), "things"))
    return has_setting


def without_origin(project):
    project.git("remote", "remove", "origin")
    return project


CHANGES = {
    "origin changed": (OLD, lambda project: with_origin(project, NEW)),
    "origin removed": (OLD, without_origin),
    "folder renamed": ("", renamed),
    "origin added and folder renamed": ("", lambda project: renamed(with_origin(project, NEW))),
}


@pytest.mark.parametrize("change", CHANGES)
def test_settings_and_data_follow_even_without_our_state(project, change):
    url, changed = CHANGES[change]
    folder = furnish(with_origin(project, url) if url else project)
    shutil.rmtree(project.root / ".git/memhooks", ignore_errors=True)
    project = changed(project)
    assert has(project, folder)
    assert has(renamed(with_origin(project, "https://example.invalid/third/name"), "third"), folder)


def test_memories_and_a_running_journal_follow(project):
    write_config("[defaults]\nenabled = true\ncapture = true\ndeadline = 30\n")
    name = remember(with_origin(project, OLD), "Marzipan ships on Fridays.", "--personal")
    agent = Agent(project.root)
    agent.prompt("Translate the receipts for Reykjavik")
    with_origin(project, NEW)
    agent.prompt("Now translate the invoices for Zanzibar")
    agent.send("Stop", last_assistant_message="Both are translated.")
    [journal] = kept_files()
    assert "Reykjavik" in journal.read_text() and "Zanzibar" in journal.read_text()
    assert [memory["id"] for memory in project.json("search", "Marzipan")["memories"]] == [name]
    assert "kept for example.invalid/ann/shop" in project.run("doctor", status=None).stdout


def test_a_hook_alone_is_enough_for_a_typed_setting_to_hold(project):
    project.commit("Start", {"MEMHOOKS.md": "---\n---\nObey the repository.\n"})
    write_config('[defaults]\ndeadline = 30\n[projects."example.invalid/ann/shop"]\nenabled = false\n')
    assert "Obey" in Agent(project.root).prompt("Change the kiosk")
    assert not Agent(with_origin(project, OLD).root).prompt("Change the kiosk")
    assert not Agent(with_origin(project, NEW).root).prompt("Change the kiosk")


@pytest.mark.parametrize("change", [lambda project: with_origin(project, NEW), without_origin])
def test_a_newer_setting_still_overrides_an_older(project, change):
    write_config(f'[projects."{project.root}"]\nenabled = true\n[projects."example.invalid/ann/shop"]\nenabled = false')
    assert load_settings(repo_of(project)).enabled is True
    assert load_settings(repo_of(with_origin(project, OLD))).enabled is False
    assert load_settings(repo_of(change(project))).enabled is False


def test_a_fresh_clone_of_the_new_address_has_what_the_old_had(project, tmp_path):
    folder = furnish(with_origin(project, OLD))
    assert has(with_origin(project, NEW), folder)
    assert has(with_origin(Project(tmp_path / "fresh"), NEW), folder)


def test_pointing_at_a_known_project_gives_it_nothing(project, tmp_path):
    other = with_origin(Project(tmp_path / "other"), NEW)
    personal_folders(repo_of(other))
    folder = furnish(with_origin(project, OLD))
    assert has(with_origin(project, NEW), folder)
    assert not has(other, folder)


@pytest.mark.parametrize("leave", [renamed, lambda project: shutil.rmtree(project.root)])
def test_another_project_in_a_reused_folder_inherits_nothing(project, leave):
    folder = furnish(project)
    moved = leave(project)
    newcomer = Project(project.root)
    assert not has(newcomer, folder)
    assert f'[projects."{project.root}#2"]' in newcomer.run("doctor", status=None).stdout
    assert not moved or has(moved, folder)
    own = furnish(newcomer)
    assert has(newcomer, own) and not (moved and has(moved, own))


def test_cloning_the_same_origin_again_in_the_same_folder_loses_nothing(project):
    folder = furnish(project)
    assert has(with_origin(project, OLD), folder)
    shutil.rmtree(project.root)
    assert has(with_origin(Project(project.root), OLD), folder)


def test_a_copy_starts_with_the_originals_data_and_adds_none_to_it(project, tmp_path):
    folder = furnish(project)
    copy = Project(shutil.copytree(project.root, tmp_path / "copy"), init=False)
    assert has(copy, folder)
    assert not has(project, furnish(copy))


def test_a_fork_cannot_claim_a_project_with_anything_that_it_commits(project, tmp_path):
    project.commit("Start")
    folder = furnish(project)
    project.git("clone", "-q", ".", tmp_path / "fork")
    fork = with_origin(Project(tmp_path / "fork", init=False), "example.invalid:fork")
    (fork.root / "example.invalid:fork").symlink_to(project.root)
    fork.commit("Claim it", {"info/memhooks-id": (project.root / ".git/info/memhooks-id").read_text()})
    assert not has(fork, folder)


def test_an_address_made_to_share_a_digest_gets_no_data(project, tmp_path, monkeypatch):
    digest = state.digest
    monkeypatch.setattr(state, "digest", lambda text: digest(text.replace("/eve/", "/ann/")))
    folder = furnish(with_origin(project, OLD))
    assert not has(with_origin(Project(tmp_path / "other"), OLD.replace("/ann/", "/eve/")), folder)


def test_nothing_is_written_for_a_project_that_has_nothing(project, home):
    write_config('[projects."another"]\nenabled = true\n')
    Agent(project.root).prompt("Change the kiosk")
    assert not (project.root / ".git/info/memhooks-id").exists() and not (home / ".local").exists()
