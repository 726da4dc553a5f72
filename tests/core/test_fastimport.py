"""A hook's own importer runs the code that Python's would."""

import os
import subprocess
import sys

import pytest

SET_UP = """
import sys
import memhooks
from memhooks.core import fastimport
sys.dont_write_bytecode = False
memhooks.__path__.insert(0, sys.argv[1])
fastimport.install()
"""
PROGRAM = """
from memhooks.sample import part
print(part.WORD, "Python's" if part.__loader__ else "ours", part.__file__, part.__package__)
"""


@pytest.fixture
def source(tmp_path):
    (tmp_path / "sample").mkdir()
    (tmp_path / "sample/__init__.py").touch()
    (file := tmp_path / "sample/part.py").write_text("WORD = 'old'")
    assert imported(file)[:2] == ["old", "Python's"]  # which leaves the bytecode
    return file


def imported(source, *flags, program=PROGRAM):
    command = [sys.executable, *flags, "-c", SET_UP + program, str(source.parent.parent)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_current_bytecode_is_taken(source):
    assert imported(source) == ["old", "ours", str(source), "memhooks.sample"]


@pytest.mark.parametrize(("word", "later"), [("new", 2), ("longer", 0)])
def test_a_source_of_another_time_or_size_is_compiled_again(source, word, later):
    changed = source.stat().st_mtime + later
    source.write_text(f"WORD = '{word}'")
    os.utime(source, (changed, changed))
    assert imported(source)[0] == word
    assert imported(source)[:2] == [word, "ours"]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: b"\0\0" + data[2:]], ids=["empty", "other Python"])
def test_other_bytecode_is_left_to_python(source, damage):
    (cached,) = source.parent.glob("__pycache__/part.*")
    cached.write_bytes(damage(cached.read_bytes()))
    assert imported(source)[:2] == ["old", "Python's"]


def test_an_optimizing_python_imports_by_itself(source):
    assert imported(source, "-O")[:2] == ["old", "Python's"]


def test_a_thread_waits_for_a_module_that_another_is_still_running(source):
    source.write_text("import time; time.sleep(0.2); WORD = 'whole'")
    imported(source)
    program = """
import os, threading
def use():
    from memhooks.sample.part import WORD
    os.write(1, WORD.encode() + b" ")
for _ in range(3):
    threading.Thread(target=use).start()
"""
    assert imported(source, program=program) == ["whole"] * 3


def test_a_module_that_fails_or_is_missing_does_so_every_time(source):
    source.write_text("1 / 0")
    program = """
for name in ("part", "part", "part", "absent", "absent"):
    try:
        __import__("memhooks.sample", fromlist=[name])
    except Exception as error:
        print(type(error).__name__)
"""
    assert imported(source, program=program) == ["ZeroDivisionError"] * 3 + ["ModuleNotFoundError"] * 2
