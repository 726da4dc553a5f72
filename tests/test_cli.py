import subprocess
import sys

import pytest

from memhooks import __version__
from memhooks.commands._parser import COMMANDS


def test_version_by_either_name(project):
    as_module = subprocess.check_output([sys.executable, "-m", "memhooks", "--version"], text=True)
    assert project.run("--version").stdout == as_module == f"memhooks {__version__}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_no_colour(project, command):
    text = project.run(command, "--help", env={"NO_COLOR": "1"}).stdout
    assert f"memhooks {command}" in text.partition("examples:")[2]
    assert "\x1b" not in text


@pytest.mark.parametrize("arguments", [[], ["recal"], ["index", "--nope"]])
def test_wrong_usage_is_one_line(project, arguments):
    assert project.run(*arguments, status=2).stderr.count("\n") == 1


def test_bash_completes_a_command(project):
    script = project.run("completion", "bash").stdout
    script += "\nCOMP_WORDS=(memhooks doc); COMP_CWORD=1; _shtab_memhooks; echo ${COMPREPLY[@]}"
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True).stdout == "doctor\n"


def test_init_never_overwrites_and_works_from_below_the_root(project):
    (project.root / "src").mkdir()
    project.run("init", "src")
    assert project.json("explain")["sources"] == ["MEMHOOKS.md"]
    assert "schema: memhooks/v1" in (project.root / "MEMHOOKS.md").read_text()
    project.run("validate", "--strict")
    path = project.write("MEMHOOKS.md", "Mine.")
    assert "Kept" in project.run("init").stdout
    assert path.read_text() == "Mine."
    assert "no such directory" in project.run("init", "missing", status=1).stderr


def test_init_does_not_shadow_a_hook_file_in_lower_case(project):
    project.write("memhooks.md", "---\ntags: [mine]\n---\n")
    project.run("init")
    assert project.json("explain")["tags"] == ["mine"]
