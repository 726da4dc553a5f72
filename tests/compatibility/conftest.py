import io
import shlex
import socket
import sys

import pytest

from memhooks.cli import main
from tests.compatibility.frozen import surface, thaw
from tests.support import Project


@pytest.fixture
def server():
    """The address in the frozen config: a port that is ours, where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def shop(tmp_path, home, server, monkeypatch):
    """A project and a home as the release left them."""
    thaw(tmp_path / "shop", home, server)
    with (home / ".config/memhooks/config.toml").open("a") as config:  # the first hook builds every cache anew
        config.write("[defaults]\ndeadline = 30\n")
    monkeypatch.chdir(tmp_path / "shop")
    return Project(tmp_path / "shop", init=False)


@pytest.fixture
def run(shop, server, monkeypatch, capsys):
    """Run a command line in this process, for speed. `$shared` and the like stand for the frozen ids."""

    def run(line, status=0, stdin=""):
        for name, value in {**surface()["ids"], "server": server}.items():
            line = line.replace(f"${name}", value)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        actual = main(shlex.split(line))
        printed = capsys.readouterr()
        assert status in (None, actual), (line, printed)
        return printed.out

    return run
