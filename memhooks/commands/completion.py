"""Print a completion script for your shell."""

import argparse

import shtab

from memhooks.commands import _parser

EXAMPLES = """\
eval "$(memhooks completion bash)"
memhooks completion zsh > ~/.zfunc/_memhooks"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=shtab.SUPPORTED_SHELLS)


def run(args: argparse.Namespace) -> int:
    print(shtab.complete(_parser.build(), args.shell))
    return 0
