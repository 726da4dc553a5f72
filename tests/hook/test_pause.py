import pytest

from examples.agent import Agent
from memhooks.core.config import load_settings
from memhooks.core.repo import find_repo
from tests.support import write_config


@pytest.mark.parametrize(
    "config",
    [
        "[defaults]\nenabled = false\ndeadline = 4s\n",
        "[defaults]\nenable = false\n",
        "[defaults]\nEnabled = false\n",
        "[defaults]\ndisabled = true\n",
        '[defaults]\nenabled = "never"\n',
        "enabled = false\n",
        "[default]\nenabled = false\n",
        "[[defaults]]\nenabled = false\n",
        "[projects]\nenabled = false\n",
        '[defaults]\nenabled = true\n[projects."{root}"]\nenbaled = false\n',
        '[defaults]\nenabled = true\n[project."{root}"]\nenabled = false\n',
        "[projects.example.com]\nenabled = false\n",
    ],
)
def test_a_switch_that_cannot_be_read_is_off(project, config):
    write_config(config.format(root=project.root))
    settings = load_settings(find_repo(str(project.root)))
    assert (settings.enabled, settings.is_paused, bool(settings.warnings)) == (False, True, True)


@pytest.mark.parametrize(
    "config",
    [
        '[defaults]\ndeadline = "4s"\n',
        "[defaults]\nenable = true\n",
        '[projects."other"]\nenable = false\n',
        '[defaults]\nenable = false\n[projects."{root}"]\nenabled = true\n',
    ],
)
def test_other_slips_pause_nothing(project, config):
    write_config(config.format(root=project.root))
    assert load_settings(find_repo(str(project.root))).enabled is not False


@pytest.mark.parametrize("config", ['[defaults]\nsensitivity = ["public"]\n', 'sensitivities = ["public"]\n'])
def test_a_misplaced_list_of_sensitivities_allows_none(project, config):
    write_config(config)
    assert load_settings(find_repo(str(project.root))).sensitivities == []


def test_hooks_say_once_why_they_are_silent_and_go_on_when_it_is_mended(project):
    project.commit("Start", {"MEMHOOKS.md": "---\n---\nTread softly.", "a.py": "1\n"})
    write_config("[defaults]\nenabled = false\ndeadline = 4s\n")
    agent = Agent(project.root)
    first = agent.prompt("speed up the checkout")
    assert "config.toml" in first and "line 3" in first and "Tread softly" not in first
    assert not agent.read("a.py") and not agent.prompt("speed up the basket")
    write_config("[defaults]\ndeadline = 30\n")
    assert "Tread softly" in agent.read("a.py")
