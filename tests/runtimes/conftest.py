import pytest


@pytest.fixture
def tree(project):
    """A root with `src/a.py` as the captured payloads left it, and an `auth/token.py` of 100 numbered lines."""
    project.write("src/a.py", "def one():\n    return 1\n\n\ndef two():\n    return 22\n")
    project.write("src/b.py", "B = 2\n")
    project.write("auth/token.py", "".join(f"line {number}\n" for number in range(1, 101)))
    project.write("auth/my file.py", "x\n")
    return project.root
