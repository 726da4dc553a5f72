import pytest

from tests.real.clients.story import tell
from tests.support import write_config


@pytest.fixture(autouse=True)
def patient_hooks(home):
    """A hook that runs out of time is silent, so a busy machine would pass for a miss."""
    write_config("[defaults]\ndeadline = 30\n")


@pytest.fixture
def shop(project):
    tell(project)
    return project
