"""Build the example repository: `python -m examples.history DIRECTORY`.

`checkout/` holds the files as they end up. Each step names the files that it commits, and how they differed then.
"""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

FILES = Path(__file__).parent / "checkout"
CHARGE = "billing/charge.py"
TOKENS = "auth/tokens.py"

WITHOUT_KEY = ('{"Idempotency-Key": order.id}', "{}")
ONE_ATTEMPT = ("ATTEMPTS = 2", "ATTEMPTS = 1")
SIX_ATTEMPTS = ("ATTEMPTS = 2", "ATTEMPTS = 6")

STEPS: list[tuple[str, str, dict[str, list[tuple[str, str]]]]] = [
    ("2025-01-06", "Initial commit", {CHARGE: [WITHOUT_KEY, ONE_ATTEMPT], TOKENS: [("= 30", "= 0")]}),
    ("2025-01-20", "Add a record", {"docs/adr/0001-integer-cents.md": []}),
    (
        "2025-02-03",
        "Retry a charge once when the gateway times out\n\n"
        "Two attempts fit inside the 10 s that the storefront waits for us.",
        {CHARGE: [WITHOUT_KEY]},
    ),
    (
        "2025-03-11",
        "Postmortem: 212 customers billed twice in the March outage\n\n"
        "The acquirer had accepted payments whose replies were lost, and we sent them again.\n"
        "Anything resent must carry the same Idempotency-Key as the first try.",
        {"docs/runbook.md": []},
    ),
    ("2025-03-12", "Send the order id as the Idempotency-Key", {CHARGE: []}),
    (
        "2025-04-02",
        "Tolerate 30 s of clock skew when a token expires\n\nKiosk clocks drift, which logged people out mid-order.",
        {TOKENS: []},
    ),
    ("2025-05-05", "Raise charge attempts to six", {CHARGE: [SIX_ATTEMPTS]}),
    (
        "2025-05-07",
        'Revert "Raise charge attempts to six"\n\nThis reverts commit {previous}.\n\n'
        "The gateway locks a merchant out for 15 minutes after three quick retries of one charge.",
        {CHARGE: []},
    ),
    ("2025-06-01", "wip", {"MEMHOOKS.md": [], "billing/MEMHOOKS.md": [], "auth/MEMHOOKS.md": []}),
]


def build(root: Path) -> None:
    root.mkdir(parents=True)
    _git(root, "", "init", "--quiet")
    previous = ""
    for date, message, files in STEPS:
        for name, differences in files.items():
            text = (FILES / name).read_text(encoding="utf-8")
            for final, earlier in differences:
                text = text.replace(final, earlier)
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        _git(root, date, "add", "--all")
        _git(root, date, "commit", "--quiet", "--message", message.format(previous=previous))
        previous = _git(root, date, "rev-parse", "HEAD")


def write_transcript(root: Path, home: Path) -> None:
    """Last week's conversation, as Claude Code would have left it in that home."""
    read = {"type": "tool_use", "id": "read", "name": "Read", "input": {"file_path": str(root / TOKENS)}}
    messages = [
        ("user", "Why do some logins fail?"),
        ("assistant", [read]),
        ("user", [{"type": "tool_result", "tool_use_id": "read", "content": (root / TOKENS).read_text("utf-8")}]),
        ("assistant", [{"type": "text", "text": "I'll log each rejected token to find out."}]),
        ("user", "No, never log a token. Our logs go to an outside vendor."),
    ]
    started = datetime.now(UTC) - timedelta(days=8)
    rows = (
        {"type": role, "message": {"role": role, "content": content}, "cwd": str(root), "sessionId": "5f0c2a9e"}
        | {"uuid": str(number), "parentUuid": str(number - 1) if number else None}
        | {"timestamp": (started + timedelta(seconds=number)).isoformat()}
        for number, (role, content) in enumerate(messages)
    )
    file = home / ".claude/projects/checkout/5f0c2a9e.jsonl"
    file.parent.mkdir(parents=True)
    file.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def _git(root: Path, date: str, *arguments: str) -> str:
    env = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull}
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Example", f"GIT_{role}_EMAIL": "example@example.invalid"}
        env[f"GIT_{role}_DATE"] = f"{date}T12:00:00Z" if date else ""
    return subprocess.check_output(["git", *arguments], cwd=root, env=env, text=True).strip()


if __name__ == "__main__":
    build(Path(sys.argv[1]))
