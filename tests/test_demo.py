import subprocess
import sys

from tests.support import PROJECT_ROOT


def demo(*arguments):
    command = [sys.executable, "-m", "examples.demo", *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT_ROOT, capture_output=True, encoding="utf-8", check=True).stdout


def test_the_demo_recalls_the_decision_the_revert_and_the_incident():
    output = demo()
    assert all(memory in output for memory in ("Floats drifted", "locks a merchant out", "212 customers billed twice"))


def test_the_demo_leaves_a_users_repository_as_it_was(example):
    before = {path: path.read_bytes() for path in example.root.rglob("*") if path.is_file()}
    assert "Raise charge attempts to six" in demo(example.root).partition("The agent reads")[0]
    assert {path: path.read_bytes() for path in example.root.rglob("*") if path.is_file()} == before
