"""Write docs/commands.md from the program's own parser. A test fails when the page is out of date."""

import argparse
from pathlib import Path

from memhooks.commands import _parser

PAGE = Path(__file__).parent.parent / "docs/commands.md"
OPENING = """\
# Commands

Commands exit 0, 1 (the job failed) or 2 (wrong usage), with a one-line cause. `hook` and `event` always exit 0.
Output is plain text without colour, so `NO_COLOR` is always met. `python -m memhooks` is the same program, and
`memhooks --version` prints its version.

<!-- Written by scripts/write_commands_page.py. Change a command's help, then run that. -->
"""


def page() -> str:
    subparsers = next(action for action in _parser.build()._actions if action.dest == "subcommand")
    assert isinstance(subparsers.choices, dict)
    rows = [f"| [`{name}`](#{name}) | {summary} |" for name, summary in _parser.COMMANDS.items()]
    sections = [section(name, parser) for name, parser in subparsers.choices.items()]
    return "\n".join([OPENING, "| command | does |", "|---|---|", *rows, *sections]) + "\n"


def section(name: str, parser: argparse.ArgumentParser) -> str:
    rows = [row(action) for action in parser._actions if action.dest != "help" and action.help != argparse.SUPPRESS]
    table = ["| argument | meaning |", "|---|---|", *rows, ""] if rows else []
    examples = [f"$ {line.strip()}" for line in (parser.epilog or "").splitlines()[1:]]
    return "\n".join(
        [f"\n## {name}\n", f"{(parser.description or '').strip()}\n", *table, "```console", *examples, "```"]
    )


def row(action: argparse.Action) -> str:
    value = action.metavar or ("|".join(map(str, action.choices)) if action.choices else action.dest.upper())
    words = [", ".join(action.option_strings), "" if action.nargs == 0 else str(value)]
    spelling = " ".join(filter(None, words)) + ("…" if action.nargs in ("*", "+") else "")
    meaning = action.help or (f"default: {action.default}" if action.default else "")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{spelling}`", meaning)) + " |"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
