"""A hook's own importer runs the code that Python's would."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import sys
import memhooks
from memhooks.core import fastimport
sys.dont_write_bytecode = False
memhooks.__path__.insert(0, sys.argv[1])
fastimport.install()
from memhooks.sample import part
print(part.WORD, type(part.__loader__).__name__, part.__file__, part.__package__)
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/__init__.py").touch()
    (file := tmp_path / "sample/part.py").write_text("WORD = 'old'")
    assert imported(file)[:2] == ["old", "SourceFileLoader"]  # which leaves the bytecode
    return file


def imported(source, *flags):
    command = [sys.executable, *flags, "-c", PROGRAM, str(source.parent.parent)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_current_bytecode_is_taken(source):
    assert imported(source) == ["old", "_Loader", str(source), "memhooks.sample"]


@pytest.mark.parametrize(("word", "later"), [("new", 2), ("longer", 0)])
def test_a_source_of_another_time_or_size_is_compiled_again(source, word, later):
    changed = source.stat().st_mtime + later
    source.write_text(f"WORD = '{word}'")
    os.utime(source, (changed, changed))
    assert imported(source)[0] == word
    assert imported(source)[:2] == [word, "_Loader"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: b"\0\0" + data[2:]], ids=["empty", "other Python"])
def test_other_bytecode_is_left_to_python(source, damage):
    (cached,) = source.parent.glob("__pycache__/part.*")
    cached.write_bytes(damage(cached.read_bytes()))
    assert imported(source)[:2] == ["old", "SourceFileLoader"]


def test_an_optimizing_python_imports_by_itself(source):
    assert imported(source, "-O")[:2] == ["old", "SourceFileLoader"]
