import json
import re
import subprocess
import sys

import frontmatter
import pytest
import yaml

from memhooks.commands._parser import COMMANDS
from tests.support import PROJECT_ROOT

HOOKS = PROJECT_ROOT / "hooks"


@pytest.mark.parametrize("name", ["claude/hooks/hooks.json", "claude/settings.example.json"])
def test_claude_files_are_what_install_writes(run, project, name):
    run("install", "claude")
    assert (HOOKS / name).read_text() == (project.root / ".claude/settings.json").read_text()


def test_the_hermes_example_has_the_events_that_install_wires(run, home):
    run("install", "hermes")
    example = yaml.safe_load((HOOKS / "hermes/config.example.yaml").read_text())["hooks"]
    assert example.keys() == yaml.safe_load((home / ".hermes/config.yaml").read_text())["hooks"].keys()


@pytest.mark.parametrize("options", [[], ["-S"]], ids=["with the package", "in another Python"])
def test_the_hermes_script_answers(project, options):
    project.write("MEMHOOKS.md", "Mind the gap.\n")
    sent = {"hook_event_name": "pre_llm_call", "cwd": str(project.root), "extra": {"user_message": "fix the parser"}}
    script = [sys.executable, *options, HOOKS / "hermes/memhooks_pre_llm.py"]
    done = subprocess.run(script, input=json.dumps(sent), capture_output=True, text=True, check=True)
    assert "Mind the gap." in json.loads(done.stdout)["context"]


def test_the_skill_keeps_to_the_agent_skills_format():
    skill = frontmatter.load(PROJECT_ROOT / "SKILL.md")
    assert set(skill.keys()) <= {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}
    assert skill["name"] == "memhooks"
    assert 0 < len(skill["description"]) <= 1024
    assert len(skill["compatibility"]) <= 500
    assert set(re.findall(r"memhooks ([a-z]+)", skill.content)) <= set(COMMANDS)
    assert (HOOKS / "claude/skills/memhooks/SKILL.md").read_bytes() == (PROJECT_ROOT / "SKILL.md").read_bytes()
