import pytest

from tests.support import write_config


@pytest.fixture
def folding(project):
    write_config("[defaults]\nfold = true\ndeadline = 30\n")
    return project
