"""The real agent clients, each installed once at a pinned version."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from memhooks.core.locks import Lock

CACHE = Path.home() / ".cache/memhooks-tests"
_SYSTEM = f"{sys.platform}-{'arm64' if platform.machine() in ('aarch64', 'arm64') else 'x64'}"

# Package, version, and the program inside the installed folder. No install script is needed to run any of them.
PINS = {
    "claude": ("@anthropic-ai/claude-code", "2.1.358", f"node_modules/@anthropic-ai/claude-code-{_SYSTEM}/claude"),
    "codex": ("@openai/codex", "0.177.3", "node_modules/.bin/codex"),
    "gemini": ("@google/gemini-cli", "0.72.0", "node_modules/.bin/gemini"),
    "opencode": ("opencode-ai", "1.19.5", f"node_modules/opencode-{_SYSTEM}/bin/opencode"),
    "copilot": ("@github/copilot", "1.0.102", "node_modules/.bin/copilot"),
    "hermes": ("hermes-agent[mcp]", "0.19.0", "bin/hermes"),
}
INSTALL_ENVIRONMENT = dict(os.environ)  # taken before a test swaps HOME, which holds the registries' settings


def program(client):
    """The path of the client's program, installed first if need be."""
    package, version, inside = PINS[client]
    extra = package.partition("[")[2].rstrip("]")
    folder = CACHE / "-".join(filter(None, (client, extra, version)))
    with Lock(str(CACHE / f"{client}.lock"), wait=900):
        if not (folder / ".installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            if client == "hermes":
                _run(sys.executable, "-m", "uv", "venv", "--python", sys.executable, folder)
                _run(sys.executable, "-m", "uv", "pip", "install", "--python", folder, f"{package}=={version}")
            else:
                _run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder, f"{package}@{version}")
            (folder / ".installed").touch()
    return str(folder / inside)


def _run(*command):
    done = subprocess.run(command, env=INSTALL_ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
