"""A wheel, an sdist and a git URL install outside the checkout with each installer, and work there."""

import os
import re
import shutil
import subprocess
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from examples.agent import Agent
from tests.support import PROJECT_ROOT

pytestmark = pytest.mark.real

UV = Path(sys.executable).parent / "uv"
# Taken before the scratch HOME replaces it, so that installers keep the user's index settings and caches.
USER_ENV = dict(os.environ)
CACHE = Path.home() / ".cache/memhooks-tests"
SOURCES = ("wheel", "sdist", "git")
INSTALLERS = ("pip", "pipx", "uv")
VERSIONS = ("3.11", "3.12", "3.13")
# A Latin square: every pair of source, installer and version meets once.
CASES = [(SOURCES[a], INSTALLERS[b], VERSIONS[(a + b) % 3]) for a in range(3) for b in range(3)]


def call(*command, **env):
    done = subprocess.run([*map(str, command)], env=USER_ENV | env, cwd=CACHE, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def python_of(version):
    """An interpreter that is installed already, or else one from conda-forge or uv."""
    found = [shutil.which(f"python{version}"), *CACHE.parent.parent.glob(f".pyenv/versions/{version}.*/bin/python")]
    for python in filter(None, [*found, *CACHE.glob(f"python{version}/bin/python")]):
        if (
            subprocess.run([python, "-c", "import ensurepip, sqlite3"], env=USER_ENV, capture_output=True).returncode
            == 0
        ):
            return python
    if shutil.which("micromamba"):
        call("micromamba", "create", "-y", "-p", CACHE / f"python{version}", "-c", "conda-forge", f"python={version}")
        return CACHE / f"python{version}/bin/python"
    call(UV, "python", "install", version)
    return call(UV, "python", "find", version)


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    CACHE.mkdir(parents=True, exist_ok=True)
    dist = tmp_path_factory.mktemp("dist")
    call(UV, "build", "--out-dir", dist, PROJECT_ROOT)
    call("git", "clone", "--quiet", PROJECT_ROOT, dist / "clone")
    archives = {"wheel": next(dist.glob("*.whl")), "sdist": next(dist.glob("*.tar.gz"))}
    return archives | {"git": f"git+{(dist / 'clone').as_uri()}"}


def install(source, installer, python, folder):
    if installer == "pip":
        call(python, "-m", "venv", folder)
        call(folder / "bin/python", "-m", "pip", "install", source)
    elif installer == "pipx":
        places = {"PIPX_HOME": str(folder / "pipx"), "PIPX_BIN_DIR": str(folder / "bin"), "PIPX_MAN_DIR": str(folder)}
        call(UV, "tool", "run", "--python", python, "pipx", "install", "--python", python, source, **places)
    else:
        places = {"UV_TOOL_DIR": str(folder / "tools"), "UV_TOOL_BIN_DIR": str(folder / "bin")}
        call(UV, "tool", "install", "--python", python, source, **places)
    return folder / "bin/memhooks"


@pytest.mark.parametrize(("source", "installer", "version"), CASES)
def test_an_installed_copy_works(sources, example, tmp_path, home, source, installer, version):
    command = install(sources[source], installer, python_of(version), tmp_path / "installed")
    env = os.environ | {"PATH": f"{command.parent}{os.pathsep}{os.defpath}"}
    shutil.rmtree(example.root / ".git/memhooks")
    for arguments in (["init"], *(["install", runtime] for runtime in ("claude", "hermes", "opencode"))):
        subprocess.run([command, *arguments], cwd=example.root, env=env, check=True)
    assert list(example.root.glob(".opencode/plugins/*.js"))
    assert list(home.glob(".hermes/plugins/*/plugin.yaml"))
    assert "212 customers billed twice" in Agent(example.root, env, str(command)).read("billing/charge.py")
    assert len(list((tmp_path / "installed").glob("**/site-packages/memhooks*/py.typed"))) >= 2

    viewing = [command, "view", "--port", "0", "--no-browser"]
    with subprocess.Popen(viewing, cwd=example.root, env=env, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+\S*", viewer.stdout.readline())[0]
            page = urllib.request.urlopen(address).read().decode()
            assets = re.findall(r'(?:src|href)="([^"#:]+\.(?:js|css))"', page)
            assert assets
            assert all(urllib.request.urlopen(urllib.parse.urljoin(address, asset)).read() for asset in assets)
        finally:
            viewer.terminate()
