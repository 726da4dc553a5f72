import pytest

from tests.adapters.stub import KEY, Stub, take_a_hooks_path


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setenv("MEMORY_SERVER_KEY", KEY)
    with Stub() as server:
        yield server


@pytest.fixture(params=["command", "hook"])
def either_path(request, monkeypatch):
    if request.param == "hook":
        take_a_hooks_path(monkeypatch)
