import shutil

import pytest

from examples.agent import Agent
from tests.guard import build, configure
from tests.support import Project


@pytest.fixture(scope="session")
def original_billing(build_once):
    return build_once(build)


@pytest.fixture
def billing(original_billing, tmp_path):
    """Not indexed, as a new user's is not."""
    copy = Project(shutil.copytree(original_billing, tmp_path / "billing"), init=False)
    copy.git("update-index", "--refresh")
    configure(copy)
    return copy


@pytest.fixture
def agent(billing):
    return Agent(billing.root)
