import os
import shutil
import sys

import pytest
from hypothesis import HealthCheck, settings

from examples import history
from tests.support import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

USER_VARIABLES = ("XDG_", "GIT_", "MEMHOOKS_", "MEM0_", "HINDSIGHT_", "HONCHO_", "OPENVIKING_", "CLAUDE", "CODEX_")
USER_VARIABLES += ("COPILOT_", "HERMES_", "GEMINI_", "OPENCODE_", "ANTHROPIC_", "OPENAI_", "OLLAMA_", "PYTHONDONTWRITE")
# The secret scanner takes seconds to compile its rules, so all scratch homes share them.
os.environ.setdefault("KF_RULE_CACHE_DIR", os.path.expanduser("~/.cache/memhooks-tests/scanner"))


def move_home(folder, monkeypatch):
    for name in [name for name in os.environ if name.startswith(USER_VARIABLES)]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):  # Windows goes by the last two
        monkeypatch.setenv(name, str(folder))
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"])
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch HOME, so that no test sees the developer's settings or keys."""
    return move_home(tmp_path_factory.mktemp("home"), monkeypatch)


@pytest.fixture(scope="session")
def build_once(tmp_path_factory):
    """Gives the folder that `build(folder)` makes. Wide fixtures start before `home`, so this has its own."""

    def built(build):
        folder = tmp_path_factory.mktemp("original") / "repository"
        with pytest.MonkeyPatch.context() as monkeypatch:
            move_home(tmp_path_factory.mktemp("home"), monkeypatch)
            build(folder)
        return folder

    return built


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


@pytest.fixture(scope="session")
def original_example(build_once):
    return build_once(history.build)


@pytest.fixture
def example(original_example, tmp_path):
    """The example service with its scripted history, indexed."""
    copy = Project(shutil.copytree(original_example, tmp_path / "checkout"), init=False)
    copy.git("update-index", "--refresh")  # to git's plumbing, a copied file looks edited
    copy.run("index")  # not copied, since a work tree's state goes by its path
    return copy
