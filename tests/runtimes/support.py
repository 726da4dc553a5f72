import json
import os
from pathlib import Path

PAYLOADS = Path(__file__).parent / "payloads"


def payload(name, root, **changes):
    """A payload captured from the real client, such as `claude/SessionStart`, moved to `root`."""
    text = (PAYLOADS / f"{name}.json").read_text().replace("/PROJECT", str(root)).replace("/HOME", os.environ["HOME"])
    return {**json.loads(text), **changes}


def told(targets, root):
    """Targets in short, as in `read src/a.py:5-6; edit new.py from old.py`."""
    phrases = []
    for target in targets:
        lines = ",".join(f"{first}-{last}" for first, last in target.spans)
        origin = f" from {os.path.relpath(target.moved_from, root)}" if target.moved_from else ""
        phrases.append(f"{target.action} {os.path.relpath(target.path, root)}{lines and ':'}{lines}{origin}")
    return "; ".join(phrases)
