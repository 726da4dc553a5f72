"""Telling the user which files an install or uninstall changes."""

import os
from pathlib import Path

from memhooks.core.redact import printable
from memhooks.install.changes import Change


def carry_out(changes: list[Change], *, dry_run: bool) -> None:
    """Make each change and name it; in a dry run, show it instead."""
    for change in changes:
        verb = "create" if change.before is None else "delete" if change.after is None else "update"
        name = shown(change.path)
        if (real := Path(os.path.realpath(change.path))) != change.path:
            name += f" (through a link: {real})"
        if dry_run:
            print(printable(f"Would {verb} {name}\n{change.diff(shown(change.path))}"))
        else:
            change.apply()
            print(printable(f"{verb.capitalize()}d {name}"))


def shown(path: Path) -> str:
    """A path as the user would type it."""
    if path.is_relative_to(Path.cwd()) and not Path.home().is_relative_to(Path.cwd()):
        return str(path.relative_to(Path.cwd()))
    return str("~" / path.relative_to(Path.home())) if path.is_relative_to(Path.home()) else str(path)
