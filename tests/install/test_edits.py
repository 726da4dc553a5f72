"""A second `install` keeps what the user made of the first."""

import json

import pytest

from memhooks.install import claude, launcher, opencode
from memhooks.install.table import INSTALLERS
from tests.compatibility.frozen import thaw
from tests.support import MEMHOOKS

ROLE = "env MEMHOOKS_ROLE=reviewer "


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return path.read_text()


@pytest.mark.parametrize("runtime", [name for name in INSTALLERS if name != "opencode"])
def test_an_edited_command_stays_and_is_named(run, project, runtime):
    assert "Kept" not in run("install", runtime)
    path = INSTALLERS[runtime].wiring(project.root).path
    start = MEMHOOKS if runtime == "hermes" else "PATH="
    edited = replace_in(path, start, ROLE + start)
    assert "Kept your changes" in run("install", runtime)
    assert path.read_text() == edited
    run("uninstall", runtime)
    assert not path.exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"timeout": 10', '"timeout": 30, "statusMessage": "Recalling"'),
        ("Agent|Task", "Agent"),
        (" memhooks hook", " uv run memhooks hook"),
        (" memhooks hook", f" {MEMHOOKS} hook"),
        ("2>/dev/null", "2>>hooks.err"),
    ],
)
def test_any_other_edit_stays(run, project, old, new):
    run("install", "claude")
    edited = replace_in(path := project.root / ".claude/settings.json", old, new)
    assert "Kept your changes" in run("install", "claude")
    assert path.read_text() == edited


def test_an_upgrade_adds_events_and_tools_and_gives_them_the_edit(run, project, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(claude, "_MATCHERS", {"Stop": "", "PostToolUseFailure": "Read|Bash"})
        run("install", "claude")
    replace_in(path := project.root / ".claude/settings.json", "PATH=", ROLE + "PATH=")
    run("install", "claude")
    [ours] = claude.wiring(project.root).hooks
    expected = json.dumps({event: [entry] for event, entry in ours.entries.items()}).replace("PATH=", ROLE + "PATH=")
    assert json.loads(path.read_text())["hooks"] == json.loads(expected)
    assert "already" in run("install", "claude")


@pytest.mark.parametrize("runtime", ["claude", "codex", "gemini", "hermes", "opencode"])
def test_nothing_that_the_release_wrote_is_taken_for_an_edit(run, tmp_path, home, monkeypatch, runtime):
    thaw(tmp_path / "shop", home, "http://example.invalid")
    monkeypatch.chdir(tmp_path / "shop")
    assert "Kept" not in run("install", runtime) + run("install", runtime, "--user")


@pytest.mark.parametrize("name", ["plugin", "launcher"])
def test_an_edited_file_stays_until_it_is_deleted(run, project, name):
    run("install", "opencode")
    path = launcher.path() if name == "launcher" else project.root / ".opencode/plugins/memhooks.js"
    ours = path.read_text()
    edited = replace_in(path, *(("exec ", f"exec {ROLE}") if name == "launcher" else ("import ", "/* mine */ import ")))
    assert "as you edited it" in run("install", "opencode")
    assert path.read_text() == edited
    path.unlink()
    run("install", "opencode")
    assert path.read_text() == ours


def test_an_untouched_plugin_is_upgraded(run, project, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(opencode, "shipped", lambda name: f"// {launcher.MARK}\nolder()\n")
        run("install", "opencode")
    assert "Kept" not in run("install", "opencode")
    assert "older()" not in (project.root / ".opencode/plugins/memhooks.js").read_text()
