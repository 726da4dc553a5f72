import subprocess
import sys

import pytest

from tests.real.clients.registry import INSTALL_ENVIRONMENT
from tests.support import PROJECT_ROOT

pytestmark = pytest.mark.real


def test_a_wheel_carries_the_plugins(tmp_path):
    install = [sys.executable, "-m", "uv", "pip", "install", "--no-deps", "--target", tmp_path, PROJECT_ROOT]
    subprocess.run([*install, "--python", sys.executable], env=INSTALL_ENVIRONMENT, check=True)
    for name in ("hermes/plugin/plugin.yaml", "hermes/plugin/__init__.py", "opencode/memhooks.js"):
        assert (tmp_path / "memhooks/install/shipped" / name).read_text() == (PROJECT_ROOT / "hooks" / name).read_text()
