"""The table of subcommands, and the exit statuses that they share."""

import argparse
import importlib
import io
import keyword
import os
import sys
from collections.abc import Collection
from typing import NoReturn

from memhooks import __version__
from memhooks.core.errors import MemHooksError, UsageError
from memhooks.core.redact import printable

COMMANDS = {
    "init": "opt a repository in and index its history",
    "install": "wire an agent runtime to MemHooks",
    "uninstall": "take MemHooks out of a runtime's settings",
    "doctor": "check the whole set-up and say how to mend it",
    "recall": "print the pack for a prompt and paths",
    "pack": "write a Memory Pack for a worker that cannot recall for itself",
    "why": "tell the story of some lines",
    "check": "warn where a change repeats a mistake of the past",
    "guard": "choose whether hooks warn of such an edit, stop it once, or do neither",
    "explain": "show the route for a path, and where each item came from",
    "index": "bring the local index up to HEAD",
    "connect": "add a memory server for this repository",
    "note": "add a cue to the nearest hook file",
    "remove": "drop a cue from the nearest hook file",
    "prune": "drop anchors whose files are gone",
    "suggest": "draft cues from the history",
    "validate": "check hook files",
    "remember": "store a memory as a Markdown file",
    "forget": "delete a stored memory, a kept conversation or a folded output",
    "mute": "stop one memory from coming, or list those that are muted",
    "unmute": "let a muted memory come again",
    "stats": "show what hooks cost and brought in the last week",
    "consolidate": "merge stored memories that say the same",
    "import": "keep this project's past conversations with coding agents, or its pull requests",
    "capture": "keep each new conversation, or stop doing so",
    "summarise": "have your model write notes on kept conversations, which help to find their turns",
    "fold": "shorten long shell output for the agent, or stop doing so",
    "share": "draft a committed memory from an excerpt or a personal memory",
    "search": "look through every connected backend",
    "timeline": "list what came before and after a memory",
    "show": "print memories in full, or any part of a folded output",
    "graph": "list what memories name together with a file, symbol or technology",
    "mcp": "serve MemHooks over MCP on standard input and output",
    "view": "open a local page on routes, packs and recent hooks",
    "hook": "answer one runtime event (runtimes call this)",
    "event": "record an edit as an anchor in the hook file (runtimes call this)",
    "merge-driver": "merge two versions of a hook file (git calls this)",
    "completion": "print a shell completion script",
}
EXAMPLES = """\
memhooks init && memhooks install claude
memhooks recall --prompt "retry on timeouts" src/client.py:40-80
memhooks COMMAND --help"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see `{self.prog} --help`)")


def build(loaded: Collection[str] = COMMANDS) -> argparse.ArgumentParser:
    """The whole parser. Only the `loaded` commands are imported, since some pull in large libraries."""
    layout = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="memhooks",
        description="Hand coding agents the memories that matter where they work.",
        epilog=_examples(EXAMPLES),
        formatter_class=layout,
    )
    parser.add_argument("--version", action="version", version=f"memhooks {__version__}")
    subparsers = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=summary, formatter_class=layout)
        if name in loaded:
            file = name.replace("-", "_") + "_" * keyword.iskeyword(name)
            module = importlib.import_module(f"memhooks.commands.{file}")
            subparser.description = module.__doc__
            subparser.epilog = _examples(module.EXAMPLES)
            subparser.set_defaults(run=module.run)
            module.configure(subparser)
    return parser


def dispatch(arguments: list[str]) -> int:
    """Exit 0, 1 (the job failed) or 2 (wrong usage), with a one-line cause and no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A reader may leave early, as `head` does. That is no failure, and must not turn a verdict into a pass.
    status = int(arguments[:1] in (["check"], ["validate"], ["doctor"]))
    try:
        args = build(arguments[:1]).parse_args(arguments)
        status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if os.environ.get("MEMHOOKS_DEBUG"):
            raise
        print(f"memhooks: {printable(_cause(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return status


def _cause(error: Exception) -> str:
    if isinstance(error, MemHooksError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"unexpected {type(error).__name__}: {error} (MEMHOOKS_DEBUG=1 shows the traceback)"


def _examples(lines: str) -> str:
    return "examples:\n" + "\n".join(f"  {line}" for line in lines.splitlines())
