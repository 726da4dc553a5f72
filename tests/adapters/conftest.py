import pytest

from tests.adapters.stub import KEY, Stub


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setenv("MEMORY_SERVER_KEY", KEY)
    with Stub() as server:
        yield server
