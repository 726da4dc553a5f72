import subprocess
import sys

from tests.support import PROJECT_ROOT


def demo(*arguments):
    command = [sys.executable, "-m", "examples.demo", *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, encoding="utf-8", check=True).stdout


def test_the_demo_shows_a_correction_and_a_warning_and_then_the_rest():
    output = demo()
    _, correction, warning, *_ = output.split("\n== ")
    assert "> User: No, never log a token." in correction
    assert "Warning: billing/charge.py:5 repeats" in warning and "locks a merchant out" in warning
    assert all(memory in output for memory in ("Floats drifted", "locks a merchant out", "212 customers billed twice"))


def test_the_demo_keeps_out_of_the_users_home_and_transcripts(home, monkeypatch):
    """If this home or this variable were heeded, the demo's own transcript would not be found."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / ".claude"))
    before = sorted(home.rglob("*"))
    assert "Claude Code: 1 conversation (1 new)." in demo()
    assert sorted(home.rglob("*")) == before


def test_the_demo_leaves_a_users_repository_as_it_was(example):
    before = {path: path.read_bytes() for path in example.root.rglob("*") if path.is_file()}
    assert "Raise charge attempts to six" in demo(example.root).partition("The agent reads")[0]
    assert {path: path.read_bytes() for path in example.root.rglob("*") if path.is_file()} == before
