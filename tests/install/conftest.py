import pytest

from memhooks.cli import main


@pytest.fixture
def run(project, monkeypatch, capsys):
    """Run a command in the project, in this process for speed, and return all that it printed."""
    monkeypatch.chdir(project.root)

    def run(*arguments, status=0):
        actual = main(list(arguments))
        printed = "".join(capsys.readouterr())
        assert actual == status, printed
        return printed

    return run
