"""Installing each server once, apart from the project's own environment."""

import os
import platform
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from memhooks.core.locks import Lock

# Both are taken at import, before a test swaps HOME, which also holds the registries' settings.
CACHE = Path.home() / ".cache/memhooks-tests"
_ENVIRONMENT = dict(os.environ)

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
NOBODY = 65534
_UV = (sys.executable, "-m", "uv")
_SYSTEM = f"{sys.platform}-{'aarch64' if platform.machine() in ('aarch64', 'arm64') else 'x64'}"


def environment(name: str, *requirements: str) -> Path:
    """A virtual environment's `bin` folder."""

    def build(folder: Path) -> None:
        _run(*_UV, "venv", "--python", sys.executable, folder)
        _run(*_UV, "pip", "install", "--python", folder, *requirements)

    return _once(CACHE / name, build) / "bin"


def environment_for_anyone(name: str, *requirements: str) -> Path:
    """As `environment`, for a server that refuses root and so cannot enter root's home."""
    if not IS_ROOT:
        return environment(name, *requirements)

    def build(folder: Path) -> None:
        _run(*_UV, "venv", "--python", _python_for_anyone(), folder)
        _run(*_UV, "pip", "install", "--link-mode", "copy", "--python", folder, *requirements)

    return _once(_open_cache() / name, build) / "bin"


def embedder() -> Path:
    return environment("embedder-1", "onnxruntime==1.32.0", "tokenizers==0.22.2")


def minilm() -> Path:
    """The folder of all-MiniLM-L6-v2 in ONNX form."""
    download = "import sys, huggingface_hub as hub; hub.snapshot_download(sys.argv[1], local_dir=sys.argv[2], "
    download += "allow_patterns=['onnx/model.onnx', '*.json', 'vocab.txt'])"
    return _once(
        _open_cache() / "minilm",
        lambda folder: _run(embedder() / "python", "-c", download, "Xenova/all-MiniLM-L6-v2", folder),
    )


def claude_mem() -> tuple[Path, Path]:
    """Bun, and the worker's script. No install script runs: claude-mem's would wire itself into Claude Code."""
    packages = ("claude-mem@13.25.3", "zod@4.6.7", "bun@1.5.0")
    folder = _once(
        CACHE / "claude-mem-13.25.3",
        lambda folder: _run("npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder, *packages),
    )
    modules = folder / "node_modules"
    return modules / f"@oven/bun-{_SYSTEM}/bin/bun", modules / "claude-mem/plugin/scripts/worker-service.cjs"


def _once(folder: Path, build: Callable[[Path], None]) -> Path:
    with Lock(f"{folder}.lock", wait=1800):
        if not (folder / ".installed").exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            (folder / ".installed").touch()
    return folder


def _open_cache() -> Path:
    """A cache that an unprivileged user can read."""
    if not IS_ROOT:
        return CACHE
    folder = Path("/var/tmp/memhooks-tests-0")
    folder.mkdir(mode=0o755, exist_ok=True)
    if folder.lstat().st_uid != 0:
        raise RuntimeError(f"{folder} belongs to another user")
    return folder


def _python_for_anyone() -> str:
    """An interpreter that `nobody` can run: ours, the system's, or else a copy of ours."""
    ours = os.path.realpath(sys.executable)
    for python in (ours, "/usr/bin/python3"):
        check = [python, "-c", "import sys; assert sys.version_info >= (3, 11)"]
        try:
            if not subprocess.run(check, user=NOBODY, cwd="/", capture_output=True).returncode:
                return python
        except OSError:
            continue
    copy = _once(_open_cache() / "python", lambda folder: shutil.copytree(sys.base_prefix, folder, symlinks=True))
    return str(copy / os.path.relpath(ours, sys.base_prefix))


def _run(*command: str | Path) -> None:
    done = subprocess.run(command, env=_ENVIRONMENT, capture_output=True, text=True, timeout=1800, umask=0o022)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
