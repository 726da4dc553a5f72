"""What differs between machines: git, SQLite, Windows, and the variables that hold keys."""

import json
import os
import sqlite3
import subprocess
import sys
import tomllib

import pytest
import yaml

from memhooks.core.repo import find_repo
from memhooks.install import hermes, launcher, prerequisites
from memhooks.remote.keys import key_of
from memhooks_adapters.base import BackendError
from tests.support import write_config

BACKEND = '[backends.team]\nkind = "mem0"\nkey_env = "TEAM_KEY"\n'


@pytest.mark.skipif(os.name == "nt", reason="the old git is a shell script")
def test_doctor_names_a_git_that_is_too_old(project, home):
    (home / "git").write_text('#!/bin/sh\ncase "$*" in *" version") echo "git version 2.9.5 (Apple Git-1)";; esac\n')
    (home / "git").chmod(0o755)
    printed = project.run("doctor", env={"PATH": str(home)}, status=1).stdout
    assert "git 2.9 is too old" in printed
    assert "install git 2.27 or later" in printed


def test_a_sqlite_without_fts5_is_named(project, monkeypatch):
    class Without(sqlite3.Connection):
        def execute(self, statement):
            return super().execute(statement.replace("fts5", "absent"))

    repo = find_repo(str(project.root))
    assert not list(prerequisites.missing(repo))
    monkeypatch.setattr(sqlite3, "connect", Without)
    assert ["has no FTS5" in cause for cause, _ in prerequisites.missing(repo)] == [True]


def test_hermes_home_on_windows(home, monkeypatch):
    monkeypatch.setenv("LOCALAPPDATA", str(home / "Local"))
    monkeypatch.setattr(sys, "platform", "win32")
    assert hermes.user_folder() == home / "Local/hermes"


def test_the_windows_command_is_ours_and_never_fails_in_bash_either(monkeypatch):
    with monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        command = launcher.hook_command("claude")
    assert "||" not in command and "$" not in command
    assert launcher.is_our_hook({"command": command})
    assert subprocess.run(["bash", "-c", f"PATH=; {command}"], capture_output=True).returncode == 0


@pytest.mark.parametrize(
    ("runtime", "name", "parse", "section", "expected"),
    [
        ("codex", ".codex/config.toml", tomllib.loads, "mcp_servers", {"env_vars": ["TEAM_KEY"]}),
        ("gemini", ".gemini/settings.json", json.loads, "mcpServers", {"env": {"TEAM_KEY": "${TEAM_KEY}"}}),
        ("hermes", ".hermes/config.yaml", yaml.safe_load, "mcp_servers", {"env": {"TEAM_KEY": "${TEAM_KEY}"}}),
    ],
)
def test_a_key_connected_later_is_named_for_the_server(run, home, monkeypatch, runtime, name, parse, section, expected):
    monkeypatch.setenv("TEAM_KEY", "walrus")
    install = ("install", runtime, "--user", "--mcp")
    run(*install)
    write_config(BACKEND)
    assert "--mcp`" in run("doctor", status=1)
    run(*install)
    assert "--mcp`" not in run("doctor", status=1)
    text = (home / name).read_text()
    assert parse(text)[section]["memhooks"].items() >= expected.items()
    assert "walrus" not in text
    run("uninstall", runtime, "--user")
    assert not (home / name).exists()


def test_a_reference_that_the_runtime_left_unfilled_is_no_key(monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "${TEAM_KEY}")
    with pytest.raises(BackendError, match="TEAM_KEY is not set"):
        key_of({"key_env": "TEAM_KEY"})
