"""Running the command as users whom file permissions bind. Root is not one, so under root other ids stand in."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

from tests.support import PROJECT_ROOT

IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0
TEAM = 61_000  # ids that need no account
needs_two_users = pytest.mark.skipif(not IS_ROOT, reason="only root can act as two users")
_MAIN = "import sys; from memhooks.cli import main; sys.exit(main(sys.argv[1:]))"


class User:
    def __init__(self, yard, python, uid):
        self.uid, self.python, self.home = uid, python, yard / f"home-{uid}"
        self.ids = {"user": uid, "group": uid, "extra_groups": [TEAM]} if IS_ROOT and uid else {}
        self.home.mkdir(mode=0o755)
        if self.ids:
            os.chown(self.home, uid, uid)
        self.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[safe]\ndirectory = *\n")
        self.write(".config/memhooks/config.toml", "[defaults]\ndeadline = 30\ncapture = true\n")

    def call(self, *command, cwd=None, stdin="", status=0, home=None):
        env = {"PATH": os.defpath, "HOME": str(home or self.home), "GIT_CONFIG_NOSYSTEM": "1", "LANG": "C.UTF-8"}
        env["LD_LIBRARY_PATH"] = str(self.python.parents[1] / "lib")
        options = {"cwd": cwd or self.home, "env": env, "umask": 0o022, "timeout": 120, **self.ids}
        done = subprocess.run(list(map(str, command)), input=stdin, capture_output=True, text=True, **options)
        assert status in (None, done.returncode) and "Traceback" not in done.stderr, (done.stdout, done.stderr)
        return done

    def write(self, path, text):
        self.call("sh", "-c", 'mkdir -p "$(dirname "$0")" && cat > "$0"', path, stdin=text)

    def run(self, *arguments, **options):
        return self.call(self.python, "-P", "-c", _MAIN, *arguments, **options)

    def prompt(self, root, text, **options):
        """What a new conversation's first prompt is given."""
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(8).hex(), "cwd": str(root)}
        done = self.run("hook", "claude", stdin=json.dumps(payload | {"prompt": text}), **options)
        assert not done.stderr, done.stderr
        return done.stdout


def open_folder():
    """Pytest's own scratch folders are closed to other users."""
    folder = Path(tempfile.mkdtemp(prefix="memhooks-users-")).resolve()
    folder.chmod(0o755)
    return folder


def readable_python(folder):
    """This Python with our packages, copied, since it may live under a home that other users cannot enter."""
    python = folder / "bin/python3"
    python.parent.mkdir()
    shutil.copy(os.path.realpath(sys.executable), python)
    library = Path(sysconfig.get_path("stdlib"))
    copy = folder / library.relative_to(sys.base_prefix)
    unneeded = shutil.ignore_patterns("site-packages", "test", "idlelib", "config-*", "*.opt-?.pyc")
    shutil.copytree(library, copy, ignore=unneeded, copy_function=_share)
    (folder / "lib").mkdir(exist_ok=True)
    for shared in Path(sys.base_prefix, "lib").glob("lib*.so*") if sys.base_prefix != "/usr" else ():
        _share(shared, folder / "lib" / shared.name)
    packages = folder / "packages"
    unneeded = shutil.ignore_patterns("*.pth", "mypy*", "onnxruntime*", "playwright*", "numpy*", "hypothesis*")
    shutil.copytree(sysconfig.get_path("purelib"), packages, ignore=unneeded, copy_function=_share)
    for source in ("memhooks", "adapters/memhooks_adapters"):
        shutil.copytree(PROJECT_ROOT / source, packages / Path(source).name, copy_function=_share, dirs_exist_ok=True)
    site = subprocess.check_output([python, "-c", "import site; print(site.getsitepackages()[0])"], text=True).strip()
    assert Path(site).is_relative_to(folder), site
    Path(site).mkdir(parents=True, exist_ok=True)
    Path(site, "packages.pth").write_text(f"{packages}\n")
    return python


def _share(source, copy):
    """A hard link is quicker, but its permissions are the original's, which we leave alone."""
    try:
        if os.stat(source).st_mode & 0o004:
            return os.link(os.path.realpath(source), copy)
    except OSError:
        pass
    shutil.copy2(source, copy)
    return os.chmod(copy, 0o644)
