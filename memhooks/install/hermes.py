"""Wiring Hermes: shell hooks for each turn, and a plugin for recall in the middle of one."""

import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from memhooks.install import launcher, stopping, variables
from memhooks.install.documents import yaml_tree
from memhooks.install.documents.document import Document
from memhooks.install.parts import NAME, TIMEOUT_SECONDS, Hooks, Listed, OwnFile, Server, shipped
from memhooks.install.wiring import Obstacle, Wiring, folder_from

TITLE = "Hermes"


def user_folder() -> Path:
    usual = Path.home() / ".hermes"
    if sys.platform == "win32":
        usual = folder_from("LOCALAPPDATA", Path.home() / "AppData/Local") / "hermes"
    return folder_from("HERMES_HOME", usual)


def wiring(root: Path | None) -> Wiring:
    config, plugin = user_folder() / "config.yaml", user_folder() / "plugins" / NAME
    hook = {"command": shlex.join([*launcher.own_words(), "hook", "hermes"]), "timeout": TIMEOUT_SECONDS}  # no shell
    entries = {
        "on_session_start": hook,
        "pre_llm_call": hook,
        "post_tool_call": {**hook, "matcher": "read_file|write_file|patch|search_files|terminal|mcp_.*"},
        "post_llm_call": hook,
    }
    if stopping.is_wanted(None):
        entries["pre_tool_call"] = {**hook, "matcher": "write_file|patch"}
    note = "Hermes has no project settings, so this went into yours. It acts only where a project opts in."
    return Wiring(
        hooks=[
            Hooks(config, entries, yaml_tree.parse),
            Listed(config, ("plugins", "enabled"), yaml_tree.parse),
            *(OwnFile(plugin / name, shipped(f"hermes/plugin/{name}")) for name in ("plugin.yaml", "__init__.py")),
        ],
        mcp=Server(config, "mcp_servers", launcher.mcp_server(user=True), yaml_tree.parse, variables.references()),
        gate="Hermes skips shell hooks until you approve them: answer its questions, or pass --accept-hooks once.",
        note=note if root else "",
        inspect=_inspect,
    )


def _inspect(text: str) -> Iterator[Obstacle]:
    config = Document(text, yaml_tree.parse)
    if NAME in (config.get("plugins", "disabled") or ()):
        yield Obstacle("disables our plugin", f"run `hermes plugins enable {NAME}`")
    for hook in filter(launcher.is_our_hook, config.get("hooks", "pre_llm_call") or ()):
        program = shlex.split(hook["command"])[0]
        if not shutil.which(Path(program).expanduser()):
            yield Obstacle(f"runs {program}, which is not there", "run `memhooks install hermes`")
