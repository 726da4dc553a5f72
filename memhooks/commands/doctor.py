"""Check the whole set-up: config, hook files, runtimes, index and backends, and show what the last hooks did.

Each problem comes with its fix, and makes the exit status 1. Nothing is changed.
"""

import argparse
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from memhooks.core.config import load_settings
from memhooks.core.redact import printable
from memhooks.core.repo import find_repo
from memhooks.hook import hooklog
from memhooks.install.checkup import Check, check_all
from memhooks.routing.display import count

EXAMPLES = """\
memhooks doctor
memhooks doctor --format json    # with the text that each hook injected"""

_HOOKS_READ = 500
_HOOKS_SHOWN = 8


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=("text", "json"), default="text")


def run(args: argparse.Namespace) -> int:
    repo = find_repo(os.getcwd())
    hooks = hooklog.recent(repo, _HOOKS_READ)
    checks = check_all(repo, load_settings(repo), hooks)
    problems = sum(check.status == "problem" for check in checks)
    if args.format == "json":
        report = {"ok": not problems, "checks": list(map(asdict, checks)), "hooks": hooks[:_HOOKS_SHOWN]}
        print(json.dumps(report, indent=2))
    else:
        verdict = f"{count(problems, 'problem')}." if problems else "No problems."
        print(printable("\n".join([*_check_lines(checks), "", *_hook_lines(hooks[:_HOOKS_SHOWN]), "", verdict])))
    return int(bool(problems))


def _check_lines(checks: list[Check]) -> Iterator[str]:
    width = max(len(check.topic) for check in checks)
    for check in checks:
        yield f"{check.status:<8} {check.topic:<{width}}  {check.message}"
        if check.fix:
            yield f"{'':<8} {'':<{width}}  fix: {check.fix}"


def _hook_lines(hooks: list[dict[str, Any]]) -> Iterator[str]:
    yield (
        "Last hooks, newest first (tool calls that brought nothing are not logged):"
        if hooks
        else "No hook has run here yet."
    )
    for hook in hooks:
        when = time.strftime("%b %d %H:%M:%S", time.localtime(hook["time"]))
        memories = "1 memory" if hook["memories"] == 1 else f"{hook['memories']} memories"
        outcome = hook["error"] or (f"{memories}, {hook['tokens']:,} tokens" if hook["text"] else "silent")
        outcome += f" ({hook['delay']})" if hook.get("delay") else ""
        yield f"  {when}  {hook['runtime']:<8} {hook['moment']:<17} {hook['milliseconds']:>5} ms  {outcome}"
