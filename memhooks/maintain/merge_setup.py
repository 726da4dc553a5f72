"""Telling git to merge hook files with our driver, without changing a tracked file."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

from memhooks.core import git
from memhooks.core.files import write_atomic
from memhooks.core.repo import HOOK_FILE, Repo

# What the driver prints once it has done the merge. An exit status cannot tell a conflict from a broken install.
MERGED, CONFLICTS = "merged", "conflicts"

_DRIVER = "memhooks"
_SETTING = f"merge.{_DRIVER}.driver"
_LINE_MERGES = ("unspecified", "set", "text", "union")  # any other `merge` attribute is a choice that we respect


def set_up(repo: Repo) -> None:
    """Set the driver up for this clone. It is optional, so without git or write access nothing happens."""
    if not repo.common_dir:
        return
    try:
        if git.text(repo, "config", "--local", "--get", _SETTING, ok=(0, 1)).strip() != _command():
            git.run(repo, "config", "--local", "--replace-all", _SETTING, _command())
        if git.text(repo, "check-attr", "merge", "--", HOOK_FILE).split()[-1] in _LINE_MERGES:
            _append_line(Path(repo.common_dir, "info", "attributes"), f"{HOOK_FILE} merge={_DRIVER}")
    except (git.GitError, OSError):
        pass


def _command() -> str:
    """If nothing merges the file, git keeps our side alone with no markers. So `git merge-file` stands behind us."""
    # Git started from an editor may have a PATH that does not lead to us.
    installed = shutil.which("memhooks", path=sysconfig.get_path("scripts")) or "memhooks"
    quoted = shlex.quote(installed.replace(os.sep, "/")).replace("%", "%%")
    program = f'"$(command -v memhooks || echo {quoted})"'
    return (
        f'case "$({program} merge-driver --marker-size %L %O %A %B 2>/dev/null)" in '
        f"{MERGED}*) ;; {CONFLICTS}*) exit 1 ;; "
        "*) git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1 ;; esac"
    )


def _append_line(path: Path, line: str) -> None:
    before = path.read_bytes() if path.exists() else b""
    if line.encode() not in before.splitlines():
        gap = b"\n" if before and not before.endswith(b"\n") else b""
        write_atomic(str(path), before + gap + line.encode() + b"\n")
