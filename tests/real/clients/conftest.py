import pytest

from tests.real.clients.story import tell


@pytest.fixture
def shop(project):
    tell(project)
    return project
