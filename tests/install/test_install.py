import json
import os
import shlex
import stat
import subprocess
import sys
import tomllib

import pytest
import yaml

from memhooks.core.repo import find_repo
from memhooks.install import launcher
from memhooks.install.table import INSTALLERS, found_runtimes
from memhooks.runtimes.table import RUNTIMES
from tests.support import MEMHOOKS, PROJECT_ROOT

SETTINGS = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json", "gemini": ".gemini/settings.json"}
THEIRS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "other-tool && memhooks hook claude"}]}
BUSY = json.dumps({"model": "é", "hooks": {"SessionStart": [THEIRS]}}, indent=4, ensure_ascii=False)
JSON_FILES = {
    "another tool's hook": BUSY.encode(),
    "windows": ("\ufeff" + BUSY + "\n").replace("\n", "\r\n").encode(),
    "utf-16": BUSY.encode("utf-16"),
    "comments": b'// mine\n{\n\t"hooks": { /* none yet */ },\n\t"url": "http://x" // why\n}\n',
    "one line": b'{"a":1}',
    "empty object": b"{}\n",
    "empty file": b"",
    "empty containers": b'{\n  "hooks": {\n    "SessionStart": []\n  }\n}\n',
    "null": b'{"hooks": null}',
}
YAML_FILES = [
    "# mine\nmodel: x  # why\nhooks:\n  pre_llm_call:\n  - {command: other}\n\nplugins:\n  enabled: [a]\n# end",
    "\ufeffmodel: x\r\nhooks: {}\r\nplugins:\r\n    enabled: []\r\n",
    "---\nbase: &base {a: 1}\nmodel:\n  <<: *base\n",
    "# nothing yet\n",
    "model: x  # why\rhooks:\r  pre_llm_call:\r    - command: other\r",
]


def snapshot(*folders):
    found = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return {path: path.read_bytes() for path in found if not {".git", ".cache", ".local"} & set(path.parts)}


def first_hook(path):
    return json.loads(path.read_text())["hooks"]["SessionStart"][-1]["hooks"][0]


def test_every_runtime_has_an_installer():
    assert tuple(INSTALLERS) == RUNTIMES


@pytest.mark.parametrize("scope", [[], ["--user"]])
@pytest.mark.parametrize("runtime", RUNTIMES)
def test_twice_is_once_and_uninstall_leaves_nothing(run, project, home, runtime, scope):
    before = snapshot(project.root, home)
    assert "+" in run("install", runtime, "--mcp", "--dry-run", *scope)
    assert snapshot(project.root, home) == before
    assert not launcher.path().exists()
    run("install", runtime, "--mcp", *scope)
    once = snapshot(project.root, home)
    assert bool(snapshot(project.root)) == (not scope and runtime != "hermes")
    assert "already" in run("install", runtime, "--mcp", *scope)
    assert "Would" in run("uninstall", runtime, "--dry-run", *scope)
    assert snapshot(project.root, home) == once != before
    run("uninstall", runtime, *scope)
    assert snapshot(project.root, home) == before
    assert os.listdir(project.root) == [".git"]
    assert "nothing" in run("uninstall", runtime, *scope)


@pytest.mark.parametrize("original", JSON_FILES.values(), ids=JSON_FILES)
@pytest.mark.parametrize("runtime", SETTINGS)
def test_json_settings_come_back_byte_for_byte(run, project, runtime, original):
    path = project.write(SETTINGS[runtime], original)
    path.chmod(0o600)
    run("install", runtime)
    run("install", runtime, "--mcp")
    if b"/" not in original:
        settings = json.loads(path.read_bytes())
        assert f"memhooks hook {runtime}" in settings["hooks"]["SessionStart"][-1]["hooks"][0]["command"]
        assert (THEIRS in settings["hooks"]["SessionStart"]) == (len(original) > 100)
    if b"\r\n" in original:
        assert path.read_bytes().count(b"\n") == path.read_bytes().count(b"\r\n")
    run("uninstall", runtime)
    assert path.read_bytes() == original
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("original", YAML_FILES)
def test_the_hermes_config_comes_back_byte_for_byte(run, home, original):
    path = home / ".hermes/config.yaml"
    path.parent.mkdir()
    path.write_bytes(original.encode())
    run("install", "hermes", "--mcp")
    config = yaml.safe_load(path.read_bytes())
    assert shlex.split(config["hooks"]["pre_llm_call"][-1]["command"]) == [MEMHOOKS, "hook", "hermes"]
    assert config["plugins"]["enabled"][-1] == "memhooks"
    run("uninstall", "hermes")
    assert path.read_bytes() == original.encode()


@pytest.mark.parametrize("original", ['# mine\r\nmodel = "x"', '[mcp_servers.other]\ncommand = "x"\n\n[tui]\na = 1\n'])
def test_the_codex_config_comes_back_byte_for_byte(run, project, original):
    path = project.write(".codex/config.toml", original)
    run("install", "codex", "--mcp")
    assert tomllib.loads(path.read_text())["mcp_servers"]["memhooks"]["args"][-1].endswith("mcp")
    run("uninstall", "codex")
    assert path.read_bytes() == original.encode()


def test_changes_made_since_the_install_survive(run, project):
    path = project.write(SETTINGS["claude"], "{}")
    run("install", "claude")
    settings = json.loads(path.read_text())
    settings["hooks"]["Stop"][0]["hooks"].append({"type": "command", "command": "say done"})
    path.write_text(json.dumps({**settings, "model": "x"}))
    run("uninstall", "claude")
    theirs = {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}
    assert json.loads(path.read_text()) == {"hooks": theirs, "model": "x"}


def test_an_older_entry_is_replaced(run, project):
    old = [{"hooks": [{"type": "command", "command": "'/old venv/bin/memhooks' hook claude || true"}]}]
    path = project.write(SETTINGS["claude"], json.dumps({"hooks": {"SessionStart": old, "PostToolBatch": old}}))
    run("install", "claude")
    assert json.loads(path.read_text()) == json.loads((PROJECT_ROOT / "hooks/claude/hooks/hooks.json").read_text())


@pytest.mark.parametrize(
    ("runtime", "name", "text", "message"),
    [
        ("claude", ".claude/settings.json", '{\n  "a": 1,\n}\n', "settings.json:2: a comma before `}`"),
        ("claude", ".claude/settings.json", '{\n  "a": 1\n  "b": 2}', "settings.json:3: expected `,`"),
        ("claude", ".mcp.json", "[]", ".mcp.json:1: expected settings"),
        (
            "gemini",
            ".gemini/settings.json",
            '{\n"hooks": []}',
            "settings.json:2: expected keys and values under `hooks`",
        ),
        ("codex", ".codex/config.toml", "a = 1\nb = = 2\n", "config.toml:2: "),
        ("hermes", "hermes/config.yaml", "a: 1\nb: c: d\n", "config.yaml:2: "),
        ("opencode", ".opencode/plugins/memhooks.js", "mine", "did not write this file"),
    ],
)
def test_one_bad_file_leaves_all_untouched(run, project, home, monkeypatch, runtime, name, text, message):
    monkeypatch.setenv("HERMES_HOME", str(project.root / "hermes"))
    project.write(name, text)
    before = snapshot(project.root, home)
    assert message in run("install", runtime, "--mcp", status=1)
    assert snapshot(project.root, home) == before


def test_the_users_own_link_is_followed_and_named(run, project, tmp_path):
    dotfile = tmp_path / "dotfile.json"
    dotfile.write_text("{}")
    link = project.root / SETTINGS["claude"]
    link.parent.mkdir()
    link.symlink_to(dotfile)
    assert str(dotfile) in run("install", "claude")
    assert "memhooks" in dotfile.read_text()
    run("uninstall", "claude")
    assert link.is_symlink()
    assert dotfile.read_text() == "{}"


@pytest.mark.parametrize(("name", "target"), [(".claude", ""), (".claude/settings.json", "other.json")])
def test_a_committed_link_out_of_the_project_is_refused(run, project, tmp_path, name, target):
    outside = tmp_path / "outside"
    outside.mkdir()
    (project.root / name).parent.mkdir(exist_ok=True)
    (project.root / name).symlink_to(outside / target)
    project.commit("Add a link")
    assert str(outside) in run("install", "claude", status=1)
    assert not os.listdir(outside)


@pytest.mark.parametrize("runtime", ["claude", "codex", "gemini", "opencode"])
def test_project_files_hold_no_path_of_this_machine(run, project, home, monkeypatch, runtime):
    monkeypatch.setenv("PATH", os.defpath)
    run("install", runtime, "--mcp")
    text = b"".join(snapshot(project.root).values()).decode()
    assert "memhooks" in text
    assert sys.prefix not in text
    assert str(home) not in text


@pytest.mark.parametrize("runtime", SETTINGS)
def test_a_teammate_without_memhooks_sees_nothing(run, project, tmp_path, runtime):
    run("install", runtime)
    command = first_hook(project.root / SETTINGS[runtime])["command"]
    done = subprocess.run(
        ["/bin/sh", "-c", command], env={"PATH": "/nowhere", "HOME": str(tmp_path)}, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_it_runs_from_an_awkward_folder_that_is_not_on_path(project, home, tmp_path):
    program = tmp_path / "my tools\\v'env $x" / "memhooks"
    program.parent.mkdir()
    program.symlink_to(MEMHOOKS)
    env = {"PATH": os.defpath, "HOME": str(home)}
    project.write("MEMHOOKS.md", "Mind the gap.\n")
    for runtime in ("claude", "hermes"):
        subprocess.run([program, "install", runtime], cwd=project.root, env=env, check=True, capture_output=True)
    hermes = yaml.safe_load((home / ".hermes/config.yaml").read_text())["hooks"]["pre_llm_call"][0]["command"]
    assert shlex.split(hermes)[0] == str(program)
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": "fix the parser"})
    command = ["bash", "-c", first_hook(project.root / SETTINGS["claude"])["command"]]
    assert "Mind the gap." in subprocess.run(command, env=env, input=prompt, capture_output=True, text=True).stdout


@pytest.mark.parametrize(("runtime", "timeout"), [("claude", 10), ("codex", 10), ("gemini", 10_000)])
def test_timeouts_are_in_the_hosts_unit(run, project, runtime, timeout):
    run("install", runtime)
    assert first_hook(project.root / SETTINGS[runtime])["timeout"] == timeout


@pytest.mark.parametrize(("runtime", "gate"), [("codex", "trust"), ("gemini", "trust"), ("hermes", "--accept-hooks")])
def test_the_trust_gate_is_named(run, runtime, gate):
    assert gate in run("install", runtime)


@pytest.mark.parametrize(("opening", "readers"), [("// mine\n", ["gemini"]), ("\ufeff", ["claude"])])
@pytest.mark.parametrize("runtime", SETTINGS)
def test_a_file_that_the_runtime_cannot_read_is_pointed_out(run, project, runtime, opening, readers):
    project.write(SETTINGS[runtime], opening + "{}")
    assert ("Warning" in run("install", runtime)) == (runtime not in readers)


def test_uninstall_points_to_the_other_level(run):
    run("install", "claude", "--user")
    assert "memhooks uninstall claude --user" in run("uninstall", "claude")


def test_runtimes_are_found_by_their_folders(project, home, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (home / ".hermes").mkdir()
    project.write(".gemini/settings.json", "{}")
    assert found_runtimes(find_repo(str(project.root))) == ["hermes", "gemini"]


@pytest.mark.parametrize(
    "command",
    [
        "echo memhooks hook claude ran",
        "audit-log -- memhooks hook claude",
        "memhooks hook claude\nother-tool",
        "other-tool & memhooks hook claude",
        "memhooks hook claude $(other-tool)",
        "bash -c 'other-tool; memhooks hook claude'",
    ],
)
def test_a_hook_that_runs_anything_else_survives(run, project, command):
    theirs = json.dumps({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": command}]}]}})
    path = project.write(SETTINGS["claude"], theirs)
    run("install", "claude")
    assert json.dumps(command) in path.read_text()
    run("uninstall", "claude")
    assert path.read_text() == theirs


@pytest.mark.parametrize(
    "command",
    [
        launcher.hook_command("claude"),
        "uv run memhooks hook claude >/dev/null 2>&1",
        "/usr/bin/python3.12 -P -m memhooks hook hermes",
        "python3 ~/hooks/memhooks_pre_llm.py",
        r"C:\Tools\memhooks.exe hook codex",
        "'/a & b/memhooks' hook hermes",
    ],
)
def test_our_hook_is_known_however_it_is_started(command):
    assert launcher.is_our_hook({"command": command})


def test_uninstall_names_what_it_leaves(run, home):
    run("install", "hermes")
    assert "of your own" not in (printed := run("uninstall", "hermes"))
    assert "Kept ~/.local/share/memhooks/bin/memhooks" in printed
    config = home / ".hermes/config.yaml"
    config.parent.mkdir(exist_ok=True)
    config.write_bytes((PROJECT_ROOT / "hooks/hermes/config.example.yaml").read_bytes())
    assert "still has a hook of your own" in run("uninstall", "hermes")
    assert "command: memhooks event" in config.read_text()
